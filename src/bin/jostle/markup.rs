//! Keeps text from a scene or a file name as text, in SVG and HTML.

/// For use between tags. Characters that XML forbids become spaces.
pub fn escape(text: &str) -> String {
    let forbidden = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(forbidden, " ")
}
