// SPDX-License-Identifier: GPL-2.0
// C++ values: this, base classes, references, namespaces and objects passed by address.
#include "vars.h"

namespace shop
{
enum class State : unsigned char {
	open = 1,
	closed = 250
};

int visitors = 12;

struct Tagged {
	long tag = 3;
};

struct Counted {
	int count = 4;
};

struct Name {
	const char *text;

	Name(const char *from) : text(from)
	{
	}

	~Name()
	{
		USE(text);
	}
};

class Till : public Tagged, public Counted
{
	int total = 100;
	State state = State::closed;

      public:
	static int tills;

	PROBED int add(const int &price, Name name)
	{
		USE(name.text);
		USE(state);
		return total += price;
	}
};

int Till::tills = 2;
} // namespace shop

int main()
{
	shop::Till till;

	shop::visitors++;
	return till.add(5, "tea") != 105;
}
