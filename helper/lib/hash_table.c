// SPDX-License-Identifier: GPL-2.0
#include "lib/hash_table.h"

/*
 * There are 2 * capacity slots.  A slot holds an index in @items plus one, or 0 if it is empty.
 * Its bits above the table's mask are from the hash, so that most collisions read no entry.
 */
typedef TABLE(char) any_table;

static u32 get_mask(const any_table *table)
{
	return 2 * table->capacity - 1;
}

static char *get_entry(const any_table *table, u32 slot, size_t size)
{
	return table->items + ((slot & get_mask(table)) - 1) * size;
}

/* With a constant for the usual @key_size, the compiler unrolls the hash. */
static u32 hash_key(const void *key, size_t key_size)
{
	return key_size == sizeof(u64) ? hash_bytes(0, key, sizeof(u64)) :
					 hash_bytes(0, key, key_size);
}

static u32 *find_slot(const any_table *table, u32 hash, const char *key, size_t key_size,
		      size_t size)
{
	u32 mask = get_mask(table);

	for (u32 index = hash;; index++) {
		u32 *slot = &table->slots[index & mask];

		if (!*slot || (!((*slot ^ hash) & ~mask) &&
			       !memcmp(get_entry(table, *slot, size), key, key_size)))
			return slot;
	}
}

/* Indexes entry @index, which has @hash. */
static void fill_slot(any_table *table, u32 hash, size_t index, size_t key_size, size_t size)
{
	*find_slot(table, hash, table->items + index * size, key_size,
		   size) = (hash & ~get_mask(table)) | (index + 1);
}

static void grow_table(any_table *table, size_t key_size, size_t size)
{
	table->capacity = table->capacity ? 2 * table->capacity : 8;
	table->items = xrealloc(table->items, table->capacity, size);
	free(table->slots);
	table->slots = xcalloc(2 * table->capacity, sizeof(*table->slots));
	for (size_t i = 0; i < table->nr; i++)
		fill_slot(table, hash_key(table->items + i * size, key_size), i, key_size, size);
}

void *table_lookup(void *typed, const void *key, size_t key_size, size_t size, bool add)
{
	u32 hash = hash_key(key, key_size), slot;
	any_table table;
	char *entry;

	/* A copy, because the caller's structure has another type. */
	memcpy(&table, typed, sizeof(table));
	slot = table.capacity ? *find_slot(&table, hash, key, key_size, size) : 0;
	if (slot)
		return get_entry(&table, slot, size);
	if (!add)
		return NULL;
	if (table.nr == table.capacity)
		grow_table(&table, key_size, size);
	entry = memset(table.items + table.nr * size, 0, size);
	memcpy(entry, key, key_size);
	fill_slot(&table, hash, table.nr++, key_size, size);
	memcpy(typed, &table, sizeof(table));
	return entry;
}
