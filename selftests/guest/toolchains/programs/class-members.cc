// SPDX-License-Identifier: GPL-2.0
// Members that take C++'s lookup rules to find, strings with a length, and a struct in registers.
#include <string>
#include <string_view>

#define KEEP extern "C" __attribute__((noinline))
#define USE(value) asm volatile("" : : "g"(value) : "memory")

struct Root {
	long shared = 1;
	long hidden = 2;
};

struct Left : virtual Root {
	long twice = 3;
};

struct Right : virtual Root {
	long twice = 4;
	long hidden = 5;
};

struct Diamond : Left, Right {
	long own = 6;
};

struct Triple {
	int first, second, third;
};

KEEP void take_diamond(Diamond *diamond, Left *left)
{
	USE(diamond);
	USE(left);
}

KEEP void take_strings(const std::string &text, std::string_view view, std::string *pointer)
{
	USE(&text);
	USE(view.data());
	USE(view.size());
	USE(pointer);
}

KEEP int take_triple(Triple triple)
{
	return triple.first + triple.second + triple.third;
}

int main(int argc, char **)
{
	std::string small = "small", large = "longer than the inline buffer";
	Diamond diamond;

	take_diamond(&diamond, &diamond);
	take_strings(small, std::string_view(large).substr(argc + 6, 4), &large);
	take_strings(large, {}, &small);
	return take_triple({ 6 + argc, 7 + argc, 8 + argc }) != 24;
}
