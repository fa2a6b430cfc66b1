// SPDX-License-Identifier: GPL-2.0
// Functions whose names the compiler makes up.  The program is read, and not run.
#include <algorithm>
#include <coroutine>
#include <functional>
#include <map>
#include <string>
#include <vector>

#define KEEP __attribute__((noinline, used))

struct Left {
	virtual int get_left()
	{
		return 1;
	}
	virtual ~Left() = default;
};

struct Right {
	virtual Right *clone()
	{
		return this;
	}
	virtual ~Right() = default;
};

// It needs thunks of each kind.
struct Both : Left, virtual Right {
	Both *clone() override
	{
		return new Both;
	}
	KEEP operator const char *() const
	{
		return "both";
	}
	KEEP operator unsigned long() &&
	{
		return 2;
	}
	KEEP int operator*() const
	{
		return 3;
	}
	KEEP int operator[](int index) const
	{
		return index;
	}
	KEEP int operator()(int first, ...) volatile
	{
		return first;
	}
	KEEP auto operator<=>(const Both &) const
	{
		return std::strong_ordering::equal;
	}
	template <typename T> KEEP bool operator<(T) const
	{
		return sizeof(T) > 1;
	}
};

KEEP long operator""_pages(unsigned long long count)
{
	return count << 12;
}

KEEP std::string get_tagged(int value)
{
	return std::to_string(value);
}

std::coroutine_handle<> suspended;

struct Suspend : std::suspend_always {
	void await_suspend(std::coroutine_handle<> handle)
	{
		suspended = handle;
	}
};

struct Task {
	struct promise_type {
		Task get_return_object()
		{
			return {};
		}
		std::suspend_never initial_suspend()
		{
			return {};
		}
		std::suspend_never final_suspend() noexcept
		{
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
		}
	};
};

KEEP Task run_coroutine(int *counter)
{
	co_await Suspend{};
	++*counter;
}

thread_local std::string thread_name = get_tagged(4);
static std::map<std::string, std::vector<int>> table;

int main(int argc, char **)
{
	auto add = [](int value) __attribute__((noinline)) { return value + 1; };
	auto multiply = [](int value) __attribute__((noinline)) { return value * 3; };
	auto generic = [argc](auto value) __attribute__((noinline)) { return value * argc; };
	std::function<int(int)> function = multiply;
	std::vector<int> &values = table[thread_name];
	Both both;

	values.resize(add(argc) + function(argc) + generic(argc) + generic(0.5));
	std::sort(values.begin(), values.end(), [](int a, int b) { return a > b; });
	run_coroutine(&argc);
	suspended.resume();
	return (both < argc) + both.clone()->get_left();
}
