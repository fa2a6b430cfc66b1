// SPDX-License-Identifier: GPL-2.0

// Go names, each called a number of times of its own.
package main

type Box struct{ n int }

//go:noinline
func (b *Box) Put(n int) {
	b.n += n
}

//go:noinline
func Twice[T int | float64](n T) T {
	return n + n
}

func main() {
	b := new(Box)
	for i := 0; i < 3; i++ {
		b.Put(i)
	}
	for i := 0; i < 7; i++ {
		b.n += Twice(i)
	}
	println(b.n)
}
