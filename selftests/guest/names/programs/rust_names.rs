// SPDX-License-Identifier: GPL-2.0
//! Rust names, each called a number of times of its own.

mod store {
    pub struct Buffer(pub usize);

    pub trait Length {
        fn get_length(&self) -> usize;
    }

    impl Buffer {
        #[inline(never)]
        pub fn put(&mut self, n: usize) {
            unsafe { std::ptr::write_volatile(&mut self.0, n) }
        }
    }

    impl Length for Buffer {
        #[inline(never)]
        fn get_length(&self) -> usize {
            unsafe { std::ptr::read_volatile(&self.0) }
        }
    }
}

use store::Length;

fn main() {
    let mut buffer = store::Buffer(0);
    for i in 0..3 {
        buffer.put(i);
    }
    println!("{}", (0..5).map(|_| buffer.get_length()).sum::<usize>());
}
