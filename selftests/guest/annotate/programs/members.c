// SPDX-License-Identifier: GPL-2.0
/*
 * Page faults that fall on known members.  Each access below is the first to its page, and each
 * case has its own type.  guest/annotate/lib/members.sh has the counts that follow from that.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define PAGE 4096
#define noinline __attribute__((noinline))
#define paged __attribute__((aligned(PAGE)))

long sink;

/* Each comes from another mapping, so that a fault never brings in a neighbour. */
static noinline void *map_untouched(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	return memory;
}

/* Its size is no power of two, so that indexing takes a multiplication. */
struct node {
	long key;
	int flags;
	char tag;
	double score;
	char pad[2 * PAGE];
};

noinline void indexed(struct node *nodes, int count)
{
	for (int i = 0; i < count; i++)
		nodes[i].key = i;
	for (int i = count; i < 3 * count; i++)
		sink += nodes[i].flags;
}

noinline void walked(struct node *node, struct node *end)
{
	for (; node < end; node++)
		node->score = 1.5;
}

static noinline void unrolled(void)
{
	struct node *nodes = map_untouched(4 * sizeof(*nodes));

	for (int i = 0; i < 4; i++)
		nodes[i].tag = 'x';
}

struct leaf {
	long before;
	long value;
};

struct branch {
	long weight;
	struct leaf *leaf;
};

struct root {
	int id;
	struct branch *branch;
};

noinline void chained(struct root *root)
{
	root->branch->leaf->value = 1;
}

struct point {
	int x;
	int y;
};

struct shape {
	long id;
	struct point centre;
	struct point corners[4];
	char name[24];
};

noinline void set_centre(struct shape *shape)
{
	shape->centre.y = 1;
}

noinline void set_corner(struct shape *shape, int i)
{
	shape->corners[i].x = 1;
}

noinline void set_name(struct shape *shape, int i)
{
	shape->name[i] = 1;
}

typedef struct {
	int kind;
	union {
		char small;
		long large;
	} as;
	union {
		int count;
		unsigned int mask;
	};
	long gap;
	unsigned int ready : 1, colour : 3;
} variant_t;

noinline void set_small(variant_t *variant)
{
	variant->as.small = 1;
}

noinline void set_mask(variant_t *variant)
{
	variant->mask = 1;
}

noinline int get_colour(variant_t *variant)
{
	return variant->colour;
}

struct reply {
	long code;
	long length;
};

noinline struct reply *new_reply(void)
{
	return map_untouched(PAGE);
}

struct message {
	int length;
	short words[];
};

noinline void fill(struct message *message, int count)
{
	for (int i = 0; i < count; i++)
		message->words[(i + 1) * PAGE] = 1;
}

struct settings {
	char first[PAGE];
	long level;
	char second[PAGE];
	long limit;
	char third[PAGE];
} settings paged;

struct slot {
	long owner;
	long uses;
} paged slots[16];

noinline void globals(int count)
{
	settings.level = 1;
	sink += settings.limit;
	for (int i = 0; i < count; i++)
		slots[i].uses = i;
}

/* Only the sample's data address can tell what this touches. */
noinline void poke(void *anywhere)
{
	*(volatile long *)anywhere = 1;
}

struct frame {
	char below[64 * PAGE];
	long depth;
	char above[64 * PAGE];
};

noinline void escape(void *pointer)
{
	asm volatile("" : : "r"(pointer) : "memory");
}

noinline void on_stack(void)
{
	struct frame frame;

	frame.depth = 1;
	escape(&frame);
}

/* A cast to a larger struct must not pass for the next element of an array. */
struct header {
	long references;
	long kind;
};

struct object {
	struct header header;
	long payload;
} *some_object;

noinline void downcast(struct header *header)
{
	((struct object *)header)->payload = 1;
}

/* A byte offset that is not known could reach any member. */
noinline void anywhere_in(struct header *header, long offset)
{
	*(long *)((char *)header + offset) = 1;
}

#define TIMES(count) for (volatile int n = 0; n < (count); n++)

int main(int argc, char **argv)
{
	struct branch branch;
	struct root root = { .branch = &branch };
	struct node *nodes;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	indexed(map_untouched(60 * sizeof(*nodes)), 19 + argc);
	nodes = map_untouched(7 * sizeof(*nodes));
	walked(nodes, nodes + 6 + argc);
	unrolled();
	TIMES(5)
	{
		branch.leaf = map_untouched(PAGE);
		chained(&root);
	}
	TIMES(2)
	set_centre(map_untouched(PAGE));
	TIMES(3)
	set_corner(map_untouched(PAGE), n);
	TIMES(4)
	set_name(map_untouched(PAGE), n);
	TIMES(2)
	set_small(map_untouched(PAGE));
	TIMES(3)
	set_mask(map_untouched(PAGE));
	TIMES(4)
	sink += get_colour(map_untouched(PAGE));
	TIMES(6)
	new_reply()->length = 1;
	fill(map_untouched(32 * PAGE), 8 + argc);
	globals(9 + argc);
	TIMES(3)
	poke(&slots[12 + n].owner);
	on_stack();
	TIMES(11)
	downcast(map_untouched(PAGE));
	TIMES(13)
	anywhere_in(map_untouched(PAGE), 8 * (n & 1));
	return 0;
}
