//! The members of Unicode properties, whose names oxc has already checked.

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::char_set::CharSet;

/// The code points of `\p{name}` or `\p{name=value}`.
pub(crate) fn code_points(name: &str, value: Option<&str>) -> Option<CharSet> {
    let category = |group| {
        CodePointMapData::<GeneralCategory>::new()
            .iter_ranges_for_group(group)
            .collect::<CharSet>()
    };
    let script = |name| PropertyParser::<Script>::new().get_strict(name);
    Some(match (name, value) {
        ("General_Category" | "gc", Some(value)) => {
            category(PropertyParser::<GeneralCategoryGroup>::new().get_strict(value)?)
        }
        ("Script" | "sc", Some(value)) => CodePointMapData::<Script>::new()
            .iter_ranges_for_value(script(value)?)
            .collect(),
        ("Script_Extensions" | "scx", Some(value)) => ScriptWithExtensions::new()
            .get_script_extensions_ranges(script(value)?)
            .collect(),
        (_, Some(_)) => return None,
        ("Any", None) => CharSet::default().complement(),
        ("ASCII", None) => CharSet::new([(0, 0x7F)]),
        ("Assigned", None) => category(GeneralCategoryGroup::Unassigned).complement(),
        ("space", None) => return code_points("White_Space", None),
        (_, None) => CodePointSetData::new_for_ecma262(name.as_bytes())?
            .iter_ranges()
            .collect(),
    })
}

/// The members of a property of strings, some of which are single characters.
pub(crate) fn strings(name: &str) -> Vec<Vec<u32>> {
    let wanted = |property| name == property || name == "RGI_Emoji";
    let mut members = Vec::new();
    if wanted("Basic_Emoji") {
        let data = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = data.to_code_point_inversion_list_string_list();
        members.extend(basic.code_points().iter_chars().map(String::from));
        members.extend(basic.strings().iter().map(String::from));
    }
    // ICU4X has no list of emoji sequences.
    let every_emoji = include_str!(concat!(env!("OUT_DIR"), "/emojis.txt")).lines();
    let sequences = every_emoji.filter(|emoji| sequence_property(emoji).is_some_and(wanted));
    members.extend(sequences.map(String::from));
    members
        .iter()
        .map(|member| member.chars().map(u32::from).collect())
        .collect()
}

/// The property that lists this emoji, unless it is a basic one:
/// <https://unicode.org/reports/tr51/#Emoji_Sets>.
fn sequence_property(emoji: &str) -> Option<&'static str> {
    if emoji.contains('\u{200D}') {
        return Some("RGI_Emoji_ZWJ_Sequence");
    }
    match emoji.chars().skip(1).last()? {
        '\u{20E3}' => Some("Emoji_Keycap_Sequence"),
        '\u{1F1E6}'..='\u{1F1FF}' => Some("RGI_Emoji_Flag_Sequence"),
        '\u{1F3FB}'..='\u{1F3FF}' => Some("RGI_Emoji_Modifier_Sequence"),
        '\u{E007F}' => Some("RGI_Emoji_Tag_Sequence"),
        _ => None,
    }
}
