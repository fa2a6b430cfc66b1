// SPDX-License-Identifier: GPL-2.0
/* The file of samples survives a round trip, and no damage to it does worse than an error. */
#include "parsers.h"
#include "runtime/sampling/samples.h"

struct text {
	char *bytes;
	size_t length;
};

static struct samples loaded;

static struct text save(const struct samples *samples)
{
	struct text text;
	FILE *out = open_memory_stream(&text.bytes, &text.length);

	samples_save(samples, out);
	fclose(out);
	return text;
}

static void load(void *in)
{
	samples_load(&loaded, in, "samples");
}

static bool loads(char *bytes, size_t length)
{
	FILE *in = fmemopen(bytes, length, "r");
	bool sound;

	samples_free(&loaded);
	sound = survives(load, in);
	fclose(in);
	return sound;
}

static struct text example(void)
{
	struct samples samples = { .event = "cpu/event=1,name=a b/", .lost = 3, .lost_maps = 4 };

	samples.unattributed[UNATTRIBUTED_KERNEL] = (struct weight){ 5, 50 };
	*vec_add(&samples.stat_arguments) = "";
	*vec_add(&samples.stat_arguments) = "a b";
	*vec_add(&samples.files) = (struct sample_file){ "/odd %41\n\xff name", "abcd", 0, -1 };
	*vec_add(&samples.files) = (struct sample_file){ "/plain", NULL, UINT64_MAX, -1 };
	for (u32 i = 0; i < 40; i++) {
		struct sample_key key = { .file = i % 2, .address = 0xffff00000000ULL + i % 20 };

		weight_add(&table_get(&samples.sites, key)->weight, (struct weight){ 1, 10 });
	}
	return save(&samples);
}

static bool indexes_are_sound(void)
{
	vec_for_each(site, &loaded.sites)
		if (site->key.file >= loaded.files.nr || site->key.data_file >= loaded.files.nr)
			return false;
	return loaded.event;
}

int main(void)
{
	struct text text = example();
	size_t accepted = 0, unsound = 0;

	check(loads(text.bytes, text.length), "a saved file loads");
	is(loaded.sites.nr, 20, "samples on one instruction are added up");
	is(samples_get_total(&loaded).samples, 45, "every sample is there");
	is_str(loaded.files.items[0].path, "/odd %41\n\xff name", "any byte can be in a path");
	is_str(save(&loaded).bytes, text.bytes, "saving it again gives the same file");

	for (size_t length = 1; length < text.length; length++)
		accepted += loads(text.bytes, length);
	is(accepted, 0, "a file that is cut short anywhere is refused");

	for (int round = 0; round < 20000; round++) {
		char *copy __autofree = xstrdup(text.bytes);

		for (size_t i = below(3); i < 3; i++)
			copy[below(text.length)] = below(2) ? "\n %0f-"[below(7)] : (char)random();
		unsound += loads(copy, text.length) && !indexes_are_sound();
	}
	is(unsound, 0, "a damaged file is refused, or is consistent");
	return finish();
}
