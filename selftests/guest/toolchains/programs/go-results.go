// SPDX-License-Identifier: GPL-2.0

// Functions with known arguments and results, each called a number of times of its own.
package main

//go:noinline
func subtract(first, second int) int {
	return first - second
}

//go:noinline
func divide(dividend, divisor uint16) (quotient uint16, exact bool) {
	return dividend / divisor, dividend%divisor == 0
}

//go:noinline
func printResult(result int) {
	println(result)
}

//go:noinline
func printText(text string) {
	println(text)
}

// Its frame makes the runtime grow and move the stack.
//
//go:noinline
func descend(depth int) int {
	var frame [512]int

	frame[depth] = depth
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + frame[depth]
}

func main() {
	quotient, _ := divide(100, 7)
	printResult(subtract(11, 44) + int(quotient))
	printResult(descend(99))
	printText("one two three"[4:7])
}
