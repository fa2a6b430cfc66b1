// SPDX-License-Identifier: GPL-2.0
// A string slice, which has no NUL after it.

#[inline(never)]
fn count_letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

fn main() {
    let count = std::env::args().count();

    println!("{}", count_letters(&"one two three"[count + 3..count * 7]));
}
