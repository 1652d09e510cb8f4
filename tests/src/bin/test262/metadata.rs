//! The front matter of a test, which test262's linter keeps to a small part of YAML.

pub struct Metadata<'a>(&'a str);

impl<'a> Metadata<'a> {
    pub fn of(text: &'a str) -> Metadata<'a> {
        Metadata(
            text.split_once("/*---")
                .and_then(|(_, rest)| rest.split_once("---*/"))
                .map_or("", |(yaml, _)| yaml),
        )
    }

    /// The words under a top-level key, whether they are written `[a, b]` or one to a line.
    pub fn list(&self, key: &str) -> Vec<&'a str> {
        let after_key = |line: &'a str| line.strip_prefix(key)?.strip_prefix(':');
        let mut lines = self
            .0
            .split(['\n', '\r'])
            .skip_while(|line| after_key(line).is_none());
        let lines = lines
            .next()
            .and_then(after_key)
            .into_iter()
            .chain(lines.take_while(|line| line.starts_with(' ')));
        lines
            .flat_map(|line| line.split([' ', ',', '[', ']']))
            .filter(|word| !matches!(*word, "" | "-"))
            .collect()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.list("flags").contains(&flag)
    }

    /// The `phase` or the `type` of the error that a negative test expects.
    pub fn negative(&self, field: &str) -> Option<&'a str> {
        self.list("negative")
            .into_iter()
            .skip_while(|word| word.strip_suffix(':') != Some(field))
            .nth(1)
    }
}
