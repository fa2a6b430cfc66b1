// SPDX-License-Identifier: GPL-2.0
/* The slow program of the tutorial.  It counts the words and the links of generated pages. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUCKET_COUNT 4096
#ifndef HASH_LENGTH
#define HASH_LENGTH 8
#endif

struct entry {
	struct entry *next;
	long count;
	char key[40];
};

static struct entry *buckets[BUCKET_COUNT];

static unsigned int hash_key(const char *key)
{
	unsigned int hash = 0;

	for (int i = 0; i < HASH_LENGTH && key[i]; i++)
		hash = hash * 31 + key[i];
	return hash % BUCKET_COUNT;
}

static bool keys_equal(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return *a == *b;
}

static __attribute__((noinline)) struct entry *get_entry(const char *key)
{
	struct entry **link = &buckets[hash_key(key)];

	while (*link && !keys_equal((*link)->key, key))
		link = &(*link)->next;
	if (!*link) {
		*link = calloc(1, sizeof(**link));
		strcpy((*link)->key, key);
	}
	return *link;
}

static __attribute__((noinline)) void add_word(int number)
{
	char key[40];

	snprintf(key, sizeof(key), "w%d", number);
	get_entry(key)->count++;
}

static __attribute__((noinline)) void add_link(int number)
{
	char key[40];

	snprintf(key, sizeof(key), "https://example.org/%d", number);
	get_entry(key)->count++;
}

static __attribute__((noinline)) void index_page(int page)
{
	for (int i = 0; i < 5; i++)
		add_word(page + i);
	add_link(page);
}

int main(void)
{
	for (int page = 0; page < 400; page++)
		index_page(page);
	return 0;
}
