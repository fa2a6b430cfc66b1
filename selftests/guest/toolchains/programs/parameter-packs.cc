// SPDX-License-Identifier: GPL-2.0
/* GCC describes the parameters of a variadic template without names, inside another DIE. */
#include "flow.h"

template <typename Key, typename Value, typename Comparator> struct TableWithALongName {
	Key key;
};

template <typename... Rest> probed long add_out_of_line(int first, Rest... rest)
{
	return (first + ... + rest);
}

template <typename... Rest> inlined void touch_inlined(Rest... rest)
{
	(touch(rest), ...);
}

probed long take_table(TableWithALongName<long, unsigned long long, unsigned char> *table)
{
	touch_inlined(table->key, 3);
	return table->key;
}

int main()
{
	TableWithALongName<long, unsigned long long, unsigned char> table = { 2 };

	warm_up();
	return add_out_of_line(1, 22L, short(-3)) + take_table(&table) != 22;
}
