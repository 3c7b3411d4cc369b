//! Tells a filter that encodes a file from one that only tidies it, by what it leaves.

/// Git LFS leaves a pointer, and SOPS leaves the keys but not their values.
const MARKS_OF_ENCODING: [&str; 3] = [
    "version https://git-lfs.github.com/spec/",
    "version https://hawser.github.com/spec/",
    "ENC[AES256_GCM,",
];

/// Nearly every definition holds one of these, and no cipher or encoding leaves one standing.
const PLAIN_WORDS: &str = "agent allow args command deny description editor enabled env false \
    files format from hooks instructions json mcp mcpServers mode model name only permission \
    permissions prompt python read sandbox servers slug that the this tools true type with you your";

/// Whether a filter has left `bytes` as something other than the file's own text.
pub(super) fn is_encoded(bytes: &[u8]) -> bool {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || MARKS_OF_ENCODING.iter().any(|mark| text.contains(mark)) {
        return true;
    }
    // `+` and `/` hold a run of Base64 together, so that no word turns up in it by chance.
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"+/".contains(letter));
    let is_plain = |word: &str| PLAIN_WORDS.split(' ').any(|plain| plain == word);
    text.contains(char::is_alphanumeric) && !words.any(is_plain)
}
