// SPDX-License-Identifier: GPL-2.0
// Page faults on the members of base classes, through this, a reference and a pointer.
#include <sys/mman.h>

#define noinline __attribute__((noinline))

namespace zoo
{
struct Empty {
};

struct Named {
	long id;
	long name;
};

struct Counted {
	long count;
};

class Animal : public Empty, public Named, public Counted
{
      public:
	long legs;

	noinline void walk()
	{
		legs = 4;
	}
};
} // namespace zoo

noinline void rename(zoo::Animal &animal)
{
	animal.name = 1;
}

noinline void count(zoo::Animal *animal)
{
	animal->count = 1;
}

static noinline zoo::Animal *map_untouched()
{
	return static_cast<zoo::Animal *>(
		mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

int main()
{
	for (int i = 0; i < 2; i++)
		map_untouched()->walk();
	for (int i = 0; i < 3; i++)
		rename(*map_untouched());
	for (int i = 0; i < 5; i++)
		count(map_untouched());
	return 0;
}
