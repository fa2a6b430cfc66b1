// SPDX-License-Identifier: GPL-2.0
// Stacks that grow and move under probed calls, and a panic that is recovered.
package main

import "fmt"

//go:noinline
func grow(depth int) int {
	var frame [1024]byte

	frame[depth%len(frame)] = 1
	if depth == 0 {
		return 0
	}
	return grow(depth-1) + int(frame[depth%len(frame)])
}

//go:noinline
func outer() int {
	return grow(2000)
}

// Its frame is larger than a new stack, so it starts again after the stack has grown.
//
//go:noinline
func large(i int) int {
	var frame [32768]byte

	frame[i] = 1
	return int(frame[i/2])
}

//go:noinline
func panics() {
	panic("on purpose")
}

//go:noinline
func recovers() (recovered int) {
	defer func() {
		if recover() != nil {
			recovered = 1
		}
	}()
	panics()
	return 0
}

func main() {
	results := make(chan int)
	sum := 0

	for i := 0; i < 50; i++ {
		go func(i int) { results <- large(i+1) + outer() + recovers() }(i)
		sum += <-results
	}
	fmt.Println(sum)
}
