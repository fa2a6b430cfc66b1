// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the random call graph of a seed, as C++.  Its functions are g<seed>_<n>.  The last two
 * are its roots.  Each call has less fuel than its caller, so recursion ends.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS 14
/* The last ones do nothing but catch what their one callee throws. */
#define CATCHERS 2

static unsigned int seed;
static uint64_t state;

static unsigned int below(unsigned int limit)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 33) % limit;
}

static void print_call(void)
{
	if (below(4))
		printf("g%u_%u", seed, below(FUNCTIONS));
	else
		printf("table[x %% %d]", FUNCTIONS);
	printf("(fuel - %u, x * %u + %u)", 1 + below(2), 3 + 2 * below(50), below(1000));
}

static void print_statement(int depth)
{
	unsigned int cases = 4 + below(12);

	switch (below(depth ? 7 : 10)) {
	case 0:
	case 1:
		printf("x += ");
		print_call();
		puts(";");
		break;
	case 2:
		printf("if (x %% %u == 0) return ", 2 + below(3));
		print_call();
		puts(";");
		break;
	case 3:
		printf("sink = x = x * %u ^ x >> %u;\n", below(1 << 20), 1 + below(20));
		break;
	case 4:
		printf("if (x %% %u == 1) return x;\n", 3 + below(5));
		break;
	case 5:
		printf("if (x %% %u == 2) %s;\n", (seed % 3 ? 5 : 29) + below(9),
		       seed % 3 ? "longjmp(*catcher, 1)" : "throw 1");
		break;
	case 6:
		printf("if (__builtin_expect(x %% %u == 3, 0)) { rarely(); x += ", 4 + below(4));
		print_call();
		puts("; }");
		break;
	case 7:
		printf("for (unsigned i = x %% 3; i; i--) {\n");
		print_statement(depth + 1);
		puts("sink = i; }");
		break;
	default:
		printf("switch (x %% %u) {\n", cases + below(2));
		for (unsigned int i = 0; i < cases; i++) {
			printf("case %u:\n", i);
			print_statement(depth + 1);
			puts(below(5) ? "break;" : "");
		}
		puts("}");
	}
}

static void print_catcher(void)
{
	const char *call = "table[x % (sizeof(table) / sizeof(*table))](fuel - 1, x / 7)";

	if (seed % 3) {
		puts("jmp_buf here, *volatile outer = catcher;\nvolatile unsigned y = 1;");
		printf("catcher = &here;\nif (!setjmp(here)) y = %s;\n", call);
		puts("catcher = outer;\nreturn y;");
	} else {
		printf("try { return %s; } catch (int) { return 1; }\n", call);
	}
}

static void print_function(int number)
{
	printf("PROBED unsigned g%u_%d(int fuel, unsigned x)\n{\n", seed, number);
	if (number >= FUNCTIONS - CATCHERS) {
		puts("if (fuel <= 0) return x;");
		print_catcher();
		puts("}");
		return;
	}
	if (seed % 3 == 0 && !below(3))
		puts("guard cleanup;");
	printf("if (fuel <= 0) return x + %u;\n", below(9));
	if (!below(5))
		puts("((volatile char *)__builtin_alloca(x % 64 + 1))[0] = 1;");
	for (int statements = 1 + below(4); statements; statements--)
		print_statement(0);
	printf("return ");
	if (below(2))
		print_call();
	else
		printf("x");
	puts(";\n}");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	seed = atoi(argv[1]);
	state = seed * 0x9e3779b97f4a7c15ULL;

	puts("#include \"callgraph.h\"");
	for (int i = 0; i < FUNCTIONS; i++)
		printf("PROBED unsigned g%u_%d(int, unsigned);\n", seed, i);
	printf("static unsigned (*const volatile table[])(int, unsigned) = {");
	for (int i = 0; i < FUNCTIONS; i++)
		printf("g%u_%d, ", seed, i);
	puts("};");
	for (int i = 0; i < FUNCTIONS; i++)
		print_function(i);
	printf("static driver run_%u(g%u_%d, g%u_%d);\n", seed, seed, FUNCTIONS - 1, seed,
	       FUNCTIONS - 2);
	return 0;
}
