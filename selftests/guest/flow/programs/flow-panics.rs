// SPDX-License-Identifier: GPL-2.0
// Every other call panics, and the panic is caught.

#[no_mangle]
#[inline(never)]
pub fn may_panic(i: u32) -> u32 {
    if i % 2 == 1 {
        panic!("odd");
    }
    i
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let caught = (0..20)
        .filter(|i| std::panic::catch_unwind(|| may_panic(unsafe { std::ptr::read_volatile(i) })).is_err())
        .count();
    println!("{} caught", caught);
}
