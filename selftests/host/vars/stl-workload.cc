// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a few hundred functions of the standard library.  Every value in them, pointers and
 * uninitialised memory included, is the same on any machine: the program is static, and has its own
 * stack, heap and string functions.
 */
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <ucontext.h>
#include <unordered_map>
#include <variant>
#include <vector>

#define noinline __attribute__((noinline))

alignas(64) static char heap[16 << 20], stack[1 << 20];
static size_t heap_used;
static uint64_t random_state = 1;
static volatile long sink;

noinline void *operator new(size_t size)
{
	char *block = heap + heap_used;

	heap_used += (size + 15) & ~15UL;
	if (heap_used > sizeof(heap))
		abort();
	return block;
}

noinline void *operator new(size_t size, const std::nothrow_t &) noexcept
{
	return operator new(size);
}

noinline void operator delete(void *) noexcept
{
}

noinline void operator delete(void *, size_t) noexcept
{
}

/* The C library chooses its versions by CPU, and each leaves other values in scratch registers. */
extern "C" void *__wrap_memmove(volatile char *to, const char *from, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		size_t index = to < from ? i : size - 1 - i;

		to[index] = from[index];
	}
	return (void *)to;
}

extern "C" void *__wrap_memcpy(volatile char *to, const char *from, size_t size)
{
	return __wrap_memmove(to, from, size);
}

extern "C" void *__wrap_memset(volatile char *to, int byte, size_t size)
{
	while (size--)
		to[size] = byte;
	return (void *)to;
}

extern "C" int __wrap_memcmp(const volatile uint8_t *left, const uint8_t *right, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (left[i] != right[i])
			return left[i] - right[i];
	return 0;
}

extern "C" [[gnu::alias("__wrap_memcmp")]] int __wrap_bcmp(const volatile uint8_t *,
							   const uint8_t *, size_t);

extern "C" size_t __wrap_strlen(const volatile char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

namespace
{

noinline int get_random(int limit)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (random_state >> 33) % limit;
}

enum class Colour : uint8_t {
	Red,
	Green,
	Blue
};

struct Point {
	int x;
	short y;
	Colour colour;
	bool is_visible;

	auto operator<=>(const Point &) const = default;
};

struct Account {
	std::string name;
	double balance;
	unsigned int age : 7;
	signed int level : 5;

	bool operator<(const Account &other) const
	{
		return name < other.name;
	}
};

using Pair = std::pair<long, unsigned char>;
using Triple = std::tuple<short, std::string, const char *>;

template <typename T> noinline T make_value(int seed)
{
	if constexpr (std::is_same_v<T, std::string>)
		return std::string(seed % 23, 'a' + seed % 26) + std::to_string(seed);
	else if constexpr (std::is_same_v<T, Point>)
		return { seed - 500, short(-seed), Colour(seed % 3), bool(seed & 1) };
	else if constexpr (std::is_same_v<T, Account>)
		return { make_value<std::string>(seed), seed / 4.0, seed % 99U, seed % 31 - 15 };
	else if constexpr (std::is_same_v<T, Pair>)
		return { -1000000007L * seed, seed };
	else if constexpr (std::is_same_v<T, Triple>)
		return { seed % 5, std::to_string(seed), "text" };
	else if constexpr (std::is_same_v<T, std::vector<int>>)
		return { seed % 5, seed };
	else
		return T(seed - 300);
}

template <typename T> noinline T pick_larger(T left, T right, bool prefers_left)
{
	return left < right || (!prefers_left && !(right < left)) ? right : left;
}

template <typename T>
noinline long count_below(std::span<const T> values, std::optional<T> limit, std::string_view label)
{
	return label.size() + std::ranges::count_if(values, [&](const T &value) {
		       return !limit || value < *limit;
	       });
}

template <typename... Arguments> noinline long add_sizes(int first, Arguments... rest)
{
	return (first + ... + (rest < Arguments{} ? 1 : sizeof(rest)));
}

template <typename T> noinline void use_vector(size_t count, const std::string &label)
{
	std::vector<T> values;

	for (size_t i = 0; i < count; i++)
		values.push_back(make_value<T>(get_random(1000)));
	std::vector<T> copy = values;
	std::sort(values.begin(), values.end());
	std::stable_sort(copy.begin(), copy.end());
	std::rotate(copy.begin(), copy.begin() + get_random(count), copy.end());
	std::make_heap(copy.begin(), copy.end());
	copy.insert(copy.begin() + 2, get_random(5) + 1, values.front());
	copy.resize(3 * count);
	sink = count_below<T>(copy, pick_larger(copy[0], values[1], count & 1), label);
	sink = add_sizes(get_random(9), copy[1], count, short(get_random(7) - 3));
}

template <typename T> noinline void use_nodes(int count, unsigned short step)
{
	std::map<T, int> counts;
	std::deque<T> queue;
	std::list<T> list;

	for (int i = 0; i < count; i++) {
		T value = make_value<T>(get_random(50) * step);

		counts[value]++;
		queue.push_front(value);
		list.push_back(std::move(value));
	}
	list.sort();
	counts.erase(list.front());
	sink = std::map<T, int>(counts).count(queue.back());
}

template <typename T> noinline void use_hash_table(long count, float load_factor)
{
	std::unordered_map<T, std::shared_ptr<Point>> table;

	table.max_load_factor(load_factor);
	while (count--)
		table[make_value<T>(get_random(40))] =
			std::make_shared<Point>(make_value<Point>(count));
	sink = table.erase(make_value<T>(7));
}

template <typename T> struct Visitor {
	virtual ~Visitor() = default;
	virtual long visit(std::variant<int, T> value, std::tuple<char, long> context) = 0;
};

template <typename T> struct CountingVisitor : Visitor<T> {
	long total = 17;

	noinline long visit(std::variant<int, T> value, std::tuple<char, long> context) override
	{
		return total += value.index() + get<0>(context) + get<1>(context);
	}
};

template <typename T> noinline void use_callbacks(int8_t offset)
{
	std::unique_ptr<Visitor<T>> visitor = std::make_unique<CountingVisitor<T>>();
	std::vector<std::function<long(T, int)>> callbacks;

	callbacks.emplace_back([&visitor, offset](T value, int depth) {
		return visitor->visit(std::move(value), { 'c', depth + offset });
	});
	callbacks.push_back(callbacks.front());
	for (auto &callback : callbacks)
		sink = callback(make_value<T>(get_random(100)), get_random(10));
}

template <typename... Types> void use_types()
{
	(use_vector<Types>(40 + get_random(40), "a label for the values"), ...);
	(use_nodes<Types>(100 + get_random(50), get_random(9) + 1), ...);
	(use_callbacks<Types>(get_random(9) - 9), ...);
}

void run_workload()
{
	use_types<Account>();
	use_hash_table<short>(70, 2);
#ifdef ALL_TYPES
	use_types<long, uint16_t, double, std::string, Point, Pair, Triple, std::vector<int>>();
	use_hash_table<std::string>(60, 0.5);
#endif
}

} // namespace

int main()
{
	static ucontext_t main_context, workload_context;

	getcontext(&workload_context);
	std::ranges::fill(workload_context.uc_mcontext.gregs, 0);
	workload_context.uc_stack = { .ss_sp = stack, .ss_flags = 0, .ss_size = sizeof(stack) };
	workload_context.uc_link = &main_context;
	makecontext(&workload_context, run_workload, 0);
	return swapcontext(&main_context, &workload_context);
}
