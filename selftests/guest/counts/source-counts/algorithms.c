// SPDX-License-Identifier: GPL-2.0
/* Ordinary C with several hundred small functions: containers, a parser, checksums, matrices. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_state = 88172645463325252, checksum;

static inline uint64_t rotate_bits(uint64_t value, int count)
{
	return value << count | value >> (64 - count);
}

static inline uint64_t get_random(void)
{
	random_state ^= random_state << 13;
	random_state ^= random_state >> 7;
	return random_state ^= random_state << 17;
}

static inline unsigned int get_random_below(unsigned int limit)
{
	return get_random() % limit;
}

static inline void emit_value(uint64_t value)
{
	checksum = rotate_bits(checksum, 5) * 31 + value;
}

static inline size_t get_maximum(size_t a, size_t b)
{
	return a > b ? a : b;
}

static inline size_t get_midpoint(size_t low, size_t high)
{
	return low + (high - low) / 2;
}

static inline size_t get_parent(size_t index)
{
	return (index - 1) / 2;
}

static inline size_t get_left_child(size_t index)
{
	return 2 * index + 1;
}

static void *resize_block(void *block, size_t size)
{
	block = realloc(block, size);
	if (!block)
		abort();
	return block;
}

static inline long integer_make(unsigned int key)
{
	return (long)key * 7 - 100;
}

static inline int integer_compare(long a, long b)
{
	return (a > b) - (a < b);
}

static inline uint64_t integer_hash(long value)
{
	return value * 0x9e3779b97f4a7c15 >> 40;
}

static inline long integer_get_weight(long value)
{
	return value < 0 ? -value : value;
}

#define ELEMENT long
#define NAME(name) integer_##name
#include "containers.h"

static inline double real_make(unsigned int key)
{
	return key / 4.0 - 3;
}

static inline int real_compare(double a, double b)
{
	if (a < b)
		return -1;
	return a > b;
}

static inline uint64_t real_hash(double value)
{
	return integer_hash(value * 16);
}

static inline long real_get_weight(double value)
{
	return value * value;
}

#define ELEMENT double
#define NAME(name) real_##name
#include "containers.h"

struct point {
	int x;
	int y;
};

static inline struct point point_make(unsigned int key)
{
	return (struct point){ key % 5, key / 5 };
}

static inline int point_compare(struct point a, struct point b)
{
	return a.x != b.x ? a.x - b.x : a.y - b.y;
}

static inline uint64_t point_hash(struct point point)
{
	return point.x * 11 + point.y * 3;
}

static inline long point_get_weight(struct point point)
{
	return point.x * point.x + point.y * point.y;
}

#define ELEMENT struct point
#define NAME(name) point_##name
#include "containers.h"

static inline const char *text_make(unsigned int key)
{
	return &"the quick brown fox jumps over a lazy dog again"[key];
}

static inline int text_compare(const char *a, const char *b)
{
	return strcmp(a, b);
}

static inline uint64_t text_hash(const char *text)
{
	uint64_t hash = 5381;

	while (*text && *text != ' ')
		hash = hash * 33 + *text++;
	return hash;
}

static inline long text_get_weight(const char *text)
{
	return strlen(text);
}

#define ELEMENT const char *
#define NAME(name) text_##name
#include "containers.h"

struct record {
	long key;
	long fields[3];
};

static inline struct record record_make(unsigned int key)
{
	return (struct record){ key / 2, { key % 2, key % 3, key } };
}

static inline int record_compare(struct record a, struct record b)
{
	if (a.key != b.key)
		return integer_compare(a.key, b.key);
	for (int i = 0; i < 3; i++)
		if (a.fields[i] != b.fields[i])
			return a.fields[i] < b.fields[i] ? -1 : 1;
	return 0;
}

static inline uint64_t record_hash(struct record record)
{
	return integer_hash(record.key) ^ record.fields[2];
}

static inline long record_get_weight(struct record record)
{
	return record.key + record.fields[1];
}

#define ELEMENT struct record
#define NAME(name) record_##name
#include "containers.h"

struct parser {
	const char *next;
	long variables[26];
};

static inline char peek_char(const struct parser *parser)
{
	return *parser->next;
}

static inline char take_char(struct parser *parser)
{
	return *parser->next++;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\n';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_name_char(char c)
{
	return isalpha((unsigned char)c) || c == '_' || c == '.';
}

static inline void skip_blanks(struct parser *parser)
{
	while (is_blank(peek_char(parser)))
		parser->next++;
}

static bool accept_char(struct parser *parser, char expected)
{
	skip_blanks(parser);
	if (peek_char(parser) != expected)
		return false;
	parser->next++;
	return true;
}

static long parse_number(struct parser *parser)
{
	long value = 0;

	while (is_digit(peek_char(parser)))
		value = value * 10 + take_char(parser) - '0';
	return value;
}

static long *parse_variable(struct parser *parser)
{
	unsigned int index = 0;

	while (is_name_char(peek_char(parser)))
		index += take_char(parser);
	return &parser->variables[index % 26];
}

static long parse_sum(struct parser *parser);

static long parse_factor(struct parser *parser)
{
	long value;

	if (accept_char(parser, '-'))
		return -parse_factor(parser);
	if (!accept_char(parser, '('))
		return is_digit(peek_char(parser)) ? parse_number(parser) : *parse_variable(parser);
	value = parse_sum(parser);
	accept_char(parser, ')');
	return value;
}

static long parse_product(struct parser *parser)
{
	long value = parse_factor(parser);

	while (accept_char(parser, '*'))
		value *= parse_factor(parser);
	return value;
}

static long parse_sum(struct parser *parser)
{
	long value = parse_product(parser);

	for (;;) {
		if (accept_char(parser, '+'))
			value += parse_product(parser);
		else if (accept_char(parser, '-'))
			value -= parse_product(parser);
		else
			return value;
	}
}

__attribute__((noinline)) void run_parser(const char *text)
{
	struct parser parser = { .next = text };

	do {
		long *variable;

		skip_blanks(&parser);
		variable = parse_variable(&parser);
		accept_char(&parser, '=');
		*variable = parse_sum(&parser);
		emit_value(*variable);
	} while (accept_char(&parser, ';'));
}

static inline uint32_t update_crc_bit(uint32_t crc)
{
	return crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
}

static inline uint32_t update_crc(uint32_t crc, uint8_t byte)
{
	crc ^= byte;
	for (int bit = 0; bit < 8; bit++)
		crc = update_crc_bit(crc);
	return crc;
}

static inline char *put_varint(char *output, uint32_t value)
{
	for (; value >= 128; value >>= 7)
		*output++ = value | 128;
	*output++ = value;
	return output;
}

static inline char encode_nibble(unsigned int nibble)
{
	return nibble < 10 ? '0' + nibble : 'a' + nibble - 10;
}

__attribute__((noinline)) void run_codecs(const char *text)
{
	char buffer[256], *end = buffer;
	uint32_t crc = ~0U;

	for (; *text; text++) {
		crc = update_crc(crc, *text);
		end = put_varint(end, crc % 100000);
		*end++ = encode_nibble(crc & 15);
	}
	emit_value(crc + end[-1] + (end - buffer));
}

struct matrix {
	int cells[4][4];
};

static inline int get_cell(const struct matrix *matrix, int row, int column)
{
	return matrix->cells[row][column];
}

static inline void set_cell(struct matrix *matrix, int row, int column, int value)
{
	matrix->cells[row][column] = value;
}

static inline int clamp_value(int value, int limit)
{
	return value > limit ? limit : value;
}

static inline int multiply_row(const struct matrix *a, const struct matrix *b, int row, int column)
{
	int sum = 0;

	for (int i = 0; i < 4; i++)
		sum += get_cell(a, row, i) * get_cell(b, i, column);
	return sum;
}

__attribute__((noinline)) void multiply_matrices(struct matrix *restrict product,
						 const struct matrix *a, const struct matrix *b)
{
	for (int row = 0; row < 4; row++)
		for (int column = 0; column < 4; column++)
			set_cell(product, row, column,
				 clamp_value(multiply_row(a, b, row, column), 150));
}

__attribute__((noinline)) void run_matrices(void)
{
	struct matrix input, product;

	for (int i = 0; i < 16; i++)
		set_cell(&input, i / 4, i % 4, get_random_below(10));
	multiply_matrices(&product, &input, &input);
	for (int i = 0; i < 4; i++)
		emit_value(get_cell(&product, i, i));
}

#define RUN_CONTAINERS(type, count) \
	(type##_run_sort(count), type##_run_heap(count), type##_run_lookup(count))

int main(void)
{
	volatile size_t count = 19;
	const char *volatile source = "a.b = 12 * (3 +  -4);\n size = a.b * a.b - (7 - 250) * 2";
	const char *volatile message = "Hello, checksum";

	RUN_CONTAINERS(integer, count);
	RUN_CONTAINERS(real, count);
	RUN_CONTAINERS(point, count);
	RUN_CONTAINERS(text, count);
	RUN_CONTAINERS(record, count);
	run_parser(source);
	run_codecs(message);
	run_matrices();
	printf("%llx\n", (unsigned long long)checksum);
	return 0;
}
