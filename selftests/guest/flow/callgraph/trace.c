// SPDX-License-Identifier: GPL-2.0
/*
 * What each call cost, by QEMU's log of every instruction that a call graph ran.  It shares nothing
 * with probestat: calls are paired with returns by the return address.
 *
 * Usage: trace DISASSEMBLY PATHS <LOG.  Prints name, hits, measured, sum, self, min and max.
 * Writes "PATH HITS MEASURED SUM SELF" for each call path to the file PATHS.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ADDRESS (64 << 20)
#define MAX_FUNCTIONS (1 << 16)
#define MAX_DEPTH 4096

enum kind {
	OTHER,
	CALL,
	RETURN,
	INDIRECT
};

struct function {
	char name[32];
	unsigned long hits, measured, sum, self, min, max;
};

struct path {
	const struct function *function;
	struct path *parent, *first_child, *next_sibling;
	unsigned long hits, measured, sum, self;
};

struct instruction {
	struct function *function; /* NULL outside the call graphs */
	enum kind kind;
	bool entry;
};

/* One for each call, and one more for each tail call. */
struct frame {
	struct function *function;
	unsigned long return_address, start, nested;
	bool tail;
	struct path *path; /* that of the frame below if @function is NULL */
};

static struct function functions[MAX_FUNCTIONS];
static size_t nr_functions;
static struct instruction *code;
static struct path empty_path;
static struct frame stack[MAX_DEPTH] = { { .path = &empty_path } }, *top = stack;
static unsigned long now;

static struct function *function_named(const char *name)
{
	for (size_t i = nr_functions; i--;)
		if (!strcmp(functions[i].name, name))
			return &functions[i];
	strcpy(functions[nr_functions].name, name);
	return &functions[nr_functions++];
}

static void read_disassembly(FILE *file)
{
	struct function *function = NULL;
	char line[1024], word[32], after;
	unsigned long address;

	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%lx <%31[^.>]%c", &address, word, &after) == 3) {
			function = word[0] == 'g' && word[1] >= '0' && word[1] <= '9' ?
					   function_named(word) :
					   NULL;
			code[address / 4].entry = function && after == '>';
		} else if (sscanf(line, " %lx:\t%31s", &address, word) == 2 &&
			   address < MAX_ADDRESS) {
			code[address / 4].function = function;
			if (!strcmp(word, "bl") || !strcmp(word, "blr"))
				code[address / 4].kind = CALL;
			else if (!strcmp(word, "ret"))
				code[address / 4].kind = RETURN;
			else if (!strcmp(word, "br"))
				code[address / 4].kind = INDIRECT;
		}
	}
}

static void pop(bool returned)
{
	struct function *function = top->function;
	unsigned long cost = now - top->start, nested = top->nested;
	struct path *path = top->path;

	top--;
	if (!function || !returned) {
		top->nested += nested;
		return;
	}
	top->nested += cost;
	if (!function->measured++ || cost < function->min)
		function->min = cost;
	if (cost > function->max)
		function->max = cost;
	function->sum += cost;
	function->self += cost - nested;
	path->measured++;
	path->sum += cost;
	path->self += cost - nested;
}

static struct path *extend_path(struct path *parent, const struct function *function)
{
	struct path **child = &parent->first_child;

	while (*child && (*child)->function != function)
		child = &(*child)->next_sibling;
	if (!*child) {
		*child = malloc(sizeof(**child));
		if (!*child)
			abort();
		**child = (struct path){ .function = function, .parent = parent };
	}
	return *child;
}

static void print_path_name(FILE *file, const struct path *path)
{
	if (path->parent != &empty_path) {
		print_path_name(file, path->parent);
		fputc(';', file);
	}
	fputs(path->function->name, file);
}

static void print_descendants(FILE *file, const struct path *parent)
{
	for (const struct path *path = parent->first_child; path; path = path->next_sibling) {
		print_path_name(file, path);
		fprintf(file, " %lu %lu %lu %lu\n", path->hits, path->measured, path->sum,
			path->self);
		print_descendants(file, path);
	}
}

static void push(struct function *function, unsigned long return_address, bool tail)
{
	if (++top == stack + MAX_DEPTH)
		abort();
	*top = (struct frame){ function, return_address, now, 0, tail, top[-1].path };
	if (!function)
		return;
	function->hits++;
	top->path = extend_path(top->path, function);
	top->path->hits++;
}

static void transfer(unsigned long from_address, unsigned long to_address)
{
	const struct instruction *from = &code[from_address / 4], *to = &code[to_address / 4];

	if (from->kind == CALL) {
		push(to->entry ? to->function : NULL, from_address + 4, false);
	} else if (from->kind == RETURN && to_address == top->return_address) {
		while (top->tail)
			pop(true);
		pop(true);
	} else if (to->entry) {
		if (from->function != to->function || from->kind == INDIRECT)
			push(to->function, top->return_address, true);
	} else if (to->function && !from->function) {
		/* The unwinder and longjmp() come to the innermost call of a function. */
		while (top > stack && top->function != to->function)
			pop(false);
	}
}

int main(int argc, char **argv)
{
	FILE *disassembly = argc == 3 ? fopen(argv[1], "r") : NULL;
	FILE *paths = argc == 3 ? fopen(argv[2], "w") : NULL;
	unsigned long previous = 0;
	char line[1024];

	code = calloc(MAX_ADDRESS / 4, sizeof(*code));
	if (!disassembly || !paths || !code)
		return 2;
	read_disassembly(disassembly);

	/* Trace 0: 0x7f00 [00000000/0000000000400580/00000000/00000000] name */
	while (fgets(line, sizeof(line), stdin)) {
		const char *field = strchr(line, '/');
		unsigned long address = field ? strtoul(field + 1, NULL, 16) : MAX_ADDRESS;

		if (address >= MAX_ADDRESS)
			continue;
		transfer(previous, address);
		previous = address;
		now++;
	}
	for (const struct function *f = functions; f < functions + nr_functions; f++)
		printf("%s %lu %lu %lu %lu %lu %lu\n", f->name, f->hits, f->measured, f->sum,
		       f->self, f->min, f->max);
	print_descendants(paths, &empty_path);
	return fclose(paths) != 0;
}
