/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up a data member by the rules of C and C++. */
#pragma once

#include "host/dwarf/types.h"
#include "lib/suggest.h"

#define MAX_VIRTUAL_BASES 8

/**
 * struct member_lookup - the way from a record to one of its members
 * @member: its offset is from the last of @virtual_bases, or else from the record
 * @owner: the record that declares it
 * @virtual_base_count: used entries of @virtual_bases
 * @virtual_bases: each is found by evaluating the location of @inheritance on the subobject at
 *	@offset in the previous one
 */
struct member_lookup {
	struct member member;
	Dwarf_Die owner;
	size_t virtual_base_count;
	struct virtual_base {
		u64 offset;
		Dwarf_Die inheritance;
	} virtual_bases[MAX_VIRTUAL_BASES];
};

/*
 * Finds @name, which may be BASE::MEMBER, in @record, its anonymous members and its base classes.
 * Returns the number of distinct members that it can mean, and stores the first two in @found.
 * Adds the other names to @suggestions, unless that is NULL.
 */
size_t member_lookup(Dwarf_Die *record, const char *name, struct member_lookup found[2],
		     struct suggestions *suggestions);
