// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/dwarf/member_lookup.h"

/* Damaged DWARF can have cycles. */
#define MAX_VISITS 1024

struct member_search {
	const char *name;
	const char *scope; /* the BASE of BASE::MEMBER, or NULL */
	struct suggestions *suggestions;
	int visit_count;
	VEC(struct member_lookup) candidates;
};

static bool is_virtual_base(Dwarf_Die *child)
{
	return dwarf_tag(child) == DW_TAG_inheritance && die_get_number(child, DW_AT_virtuality, 0);
}

static bool get_peeled_type(Dwarf_Die *die, Dwarf_Die *type)
{
	return die_get_type(die, type) && type_peel(type, type);
}

/* Whether @record is called @name, in which template arguments are optional. */
static bool has_name(Dwarf_Die *record, const char *name)
{
	const char *own = dwarf_diename(record) ?: "";

	return !strncmp(own, name, strlen(name)) && strchr("<", own[strlen(name)]);
}

static bool add_own_member(struct member_search *search, struct member_lookup path)
{
	u64 offset = path.member.offset;
	Dwarf_Die child;

	die_for_each_child(&child, &path.owner) {
		if (!member_read(&child, &path.member) || !path.member.name)
			continue;
		if (!strcmp(path.member.name, search->name)) {
			path.member.offset += offset;
			*vec_add(&search->candidates) = path;
			return true;
		}
		if (search->suggestions)
			suggestions_add(search->suggestions, path.member.name);
	}
	return false;
}

/* @path leads to the subobject to search.  A class's own members hide those of its bases. */
static void search_record(struct member_search *search, struct member_lookup path, bool in_scope)
{
	Dwarf_Die child;

	in_scope = in_scope || has_name(&path.owner, search->scope);
	if (++search->visit_count > MAX_VISITS || (in_scope && add_own_member(search, path)))
		return;
	die_for_each_child(&child, &path.owner) {
		struct member_lookup next = path;
		struct member outer;

		if (is_virtual_base(&child) && next.virtual_base_count < MAX_VIRTUAL_BASES) {
			next.virtual_bases[next.virtual_base_count++] =
				(struct virtual_base){ path.member.offset, child };
			next.member.offset = 0;
		} else if (member_read(&child, &outer) && !outer.name) {
			next.member.offset += outer.offset;
		} else {
			continue;
		}
		if (get_peeled_type(&child, &next.owner))
			search_record(search, next, in_scope);
	}
}

/* The address of the DIE of the virtual base that contains the member, or NULL. */
static void *get_shared_base(struct member_lookup *path)
{
	size_t count = path->virtual_base_count;
	Dwarf_Die type;

	return count && get_peeled_type(&path->virtual_bases[count - 1].inheritance, &type) ?
		       type.addr :
		       NULL;
}

static bool inherits_virtually(struct member_search *search, Dwarf_Die *record, void *base)
{
	Dwarf_Die child, type;

	die_for_each_child(&child, record)
		if (dwarf_tag(&child) == DW_TAG_inheritance && ++search->visit_count < MAX_VISITS &&
		    get_peeled_type(&child, &type) &&
		    ((is_virtual_base(&child) && type.addr == base) ||
		     inherits_virtually(search, &type, base)))
			return true;
	return false;
}

/* A member of a virtual base is reached by several paths, and is hidden if it is on any one. */
static bool is_redundant(struct member_search *search, struct member_lookup *path)
{
	void *base = get_shared_base(path);

	return base && vec_find(other, &search->candidates,
				(other < path && get_shared_base(other) == base &&
				 other->member.offset == path->member.offset) ||
					inherits_virtually(search, &other->owner, base));
}

size_t member_lookup(Dwarf_Die *record, const char *name, struct member_lookup found[2],
		     struct suggestions *suggestions)
{
	const char *colon = strrchr(name, ':');
	__autofree char *scope = colon && colon > name ? xstrndup(name, colon - 1 - name) : NULL;
	struct member_search search = { .name = scope ? colon + 1 : name,
					.scope = scope,
					.suggestions = suggestions };
	size_t count = 0;

	search_record(&search, (struct member_lookup){ .owner = *record }, !scope);
	vec_for_each(path, &search.candidates) {
		search.visit_count = 0;
		if (!is_redundant(&search, path) && count++ < 2)
			found[count - 1] = *path;
	}
	free(search.candidates.items);
	return count;
}
