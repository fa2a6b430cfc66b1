// SPDX-License-Identifier: GPL-2.0
// C++ names, each called a number of times of its own.
#define probed __attribute__((noinline))

static volatile int zero, sink;

namespace ns
{
struct Box {
	probed void put(int n)
	{
		sink = n;
	}
	probed void put(double n)
	{
		sink = 2 * n;
	}
	probed int get(const char *key) const
	{
		return key[zero];
	}
	probed int operator<<(int n)
	{
		return sink << n;
	}
	probed virtual ~Box()
	{
		sink--;
	}
};
} // namespace ns

template <typename T> probed T twice(T n)
{
	return n * 2 + zero;
}

namespace
{
inline __attribute__((always_inline)) void hidden()
{
	sink += 3;
}
} // namespace

#define times(n) for (int i = 0; i < (n) + zero; i++)

int main()
{
	ns::Box *volatile box = new ns::Box;

	times(3) box->put(i);
	times(5) box->put(0.5 * i);
	times(7) sink = twice<long>(i);
	times(2) sink = twice<int>(i);
	times(4) sink = box->get("key");
	times(6) sink = *box << i;
	times(8) hidden();
	delete box;
	return 0;
}
