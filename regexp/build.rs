//! Packs the emoji sequences into one text. The tables of `emojis` are full of pointers, which the
//! loader would have to relocate at every start.

use std::path::Path;
use std::{env, fs, io, iter};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let all = emojis::iter()
        .flat_map(|emoji| iter::once(emoji).chain(emoji.skin_tones().into_iter().flatten()));
    let lines: Vec<&str> = all.map(emojis::Emoji::as_str).collect();
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("emojis.txt"), lines.join("\n"))
}
