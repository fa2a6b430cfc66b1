// SPDX-License-Identifier: GPL-2.0
/* Ordinary C++ that spends its calls in the standard library's templates. */
#include <bits/c++config.h>

/* Calls inside libstdc++.so would be missing from the counts at -O0. */
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

#include <algorithm>
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

static unsigned long random_state = 12345, checksum;

static int get_random_below(int limit)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (random_state >> 33) % limit;
}

static void emit_value(unsigned long value)
{
	checksum = checksum * 31 + value;
}

[[gnu::noinline]] std::vector<int> make_numbers(int count)
{
	std::vector<int> numbers;

	for (int i = 0; i < count; i++)
		numbers.push_back(get_random_below(30));
	return numbers;
}

[[gnu::noinline]] void run_algorithms(std::vector<int> numbers)
{
	std::sort(numbers.begin(), numbers.end());
	numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
	emit_value(std::lower_bound(numbers.begin(), numbers.end(), 11) - numbers.begin());
	std::reverse(numbers.begin(), numbers.end());
	emit_value(*std::max_element(numbers.begin(), numbers.end()));
	emit_value(std::accumulate(numbers.begin(), numbers.end(), 0L));
	for (std::size_t i = 0; i < numbers.size(); i += 2)
		emit_value(numbers[i]);
}

[[gnu::noinline]] void run_views(const std::vector<int> &numbers)
{
	auto is_odd = [](int number) { return number % 2 != 0; };

	for (int number : numbers | std::views::filter(is_odd) | std::views::take(7))
		emit_value(number);
}

[[gnu::noinline]] std::vector<std::string> split_words(std::string_view text)
{
	std::vector<std::string> words;
	std::string word;

	for (char c : text) {
		if (c != ' ') {
			word += c;
		} else if (!word.empty()) {
			words.push_back(word);
			word.clear();
		}
	}
	return words;
}

[[gnu::noinline]] void run_map(const std::vector<std::string> &words)
{
	std::map<std::string, int> frequencies;

	for (const std::string &word : words)
		frequencies[word]++;
	for (const auto &[word, frequency] : frequencies)
		emit_value(word.size() * frequency);
}

[[gnu::noinline]] void run_hash_map(const std::vector<int> &numbers)
{
	std::unordered_map<int, long> sums;

	for (int number : numbers)
		sums[number % 17] += number;
	for (int key = 0; key < 20; key++)
		if (auto found = sums.find(key); found != sums.end())
			emit_value(found->second);
}

struct Task {
	int priority;
	int id;

	bool operator<(const Task &other) const
	{
		return priority != other.priority ? priority < other.priority : id < other.id;
	}
};

static std::optional<Task> pop_task(std::priority_queue<Task> &tasks)
{
	if (tasks.empty())
		return std::nullopt;
	Task task = tasks.top();

	tasks.pop();
	return task;
}

[[gnu::noinline]] void run_queues(const std::vector<int> &numbers)
{
	std::priority_queue<Task> tasks;
	std::deque<int> window;
	std::list<int> finished;

	for (int number : numbers) {
		window.push_back(number);
		if (window.size() > 4)
			window.pop_front();
		tasks.push({ window.front(), number });
	}
	while (auto task = pop_task(tasks))
		finished.push_back(task->id);
	for (int id : finished)
		emit_value(id);
}

struct Tree {
	explicit Tree(int key) : key(key)
	{
	}

	int key;
	std::unique_ptr<Tree> children[2];
};

[[gnu::noinline]] void run_tree(const std::vector<int> &numbers)
{
	std::unique_ptr<Tree> root;

	for (int number : numbers) {
		std::unique_ptr<Tree> *link = &root;

		while (*link) {
			emit_value((*link)->key);
			link = &(*link)->children[number > (*link)->key];
		}
		*link = std::make_unique<Tree>(number);
	}
}

int main()
{
	volatile int count = 21;
	const char *volatile text =
		"to be or not to be that is the incomprehensibilities question ";
	std::vector<int> numbers = make_numbers(count);

	run_algorithms(numbers);
	run_views(numbers);
	run_map(split_words(text));
	run_hash_map(numbers);
	run_queues(numbers);
	run_tree(numbers);
	std::printf("%lx\n", checksum);
}
