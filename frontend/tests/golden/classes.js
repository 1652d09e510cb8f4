class Point extends Base { #x = 0; constructor(x) { super(x); this.#x = super.scale(x); } }
