// SPDX-License-Identifier: GPL-2.0
/* A plan file keeps every field, and no damage to it goes unseen. */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/elf_image.h"
#include "plan-unload.h"
#include "runtime/plan/file.h"
#include "runtime/plan/verify.h"
#include "tap.h"

static struct plan plan, loaded;

/* Every byte differs, so a field that is added to the header and not to the file shows. */
static void *fill(void *to, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)to)[i] = 0x81 + i;
	return to;
}

static void make_plan(void)
{
	struct plan_probe *probe = vec_add(&plan.probes);
	struct plan_file *file = vec_add(&plan.files);
	struct plan_var *var = vec_add(&probe->vars);
	struct probestat_action *action = fill(vec_add(&file->actions), sizeof(*action));
	struct probestat_site *site = fill(vec_add(&file->sites), sizeof(*site));
	struct probestat_fetch *fetch = fill(vec_add(&plan.fetch), sizeof(*fetch));

	plan.machine = EM_AARCH64;
	plan.go = true;
	plan.by = "tid,kind";
	*vec_add(&plan.counters) = "cycles";
	fetch->reserved = 0;
	probe->name = "parse";
	probe->source = "/src/lex.c";
	probe->line = 12;
	probe->refusal = "";
	probe->approximate = true;
	probe->def = (struct probestat_probe){
		.kind = 1,
		.flags = 1,
		.nr_vars = 2,
		.filter = { 0, 1 },
		.retval = { 1, 0 },
		.string_size = { 0, 64 },
		.name = "parse",
	};
	*var = (struct plan_var){ .name = "kind", .format = VAR_ENUM, .hidden = true };
	*vec_add(&var->enumerators) = (struct plan_enumerator){ "LEAST", INT64_MIN };
	file->path = "/bin/prog";
	file->kernel = true;
	file->build_id = "0123";
	file->checksum = UINT64_MAX;
	site->nr_actions = 1;
	action->probe = 0;
	action->fetch = (struct probestat_program){ 0, 1 };
}

static char *save(size_t *length)
{
	char *data;
	FILE *file = open_memory_stream(&data, length);

	plan_save(&plan, file);
	fclose(file);
	return data;
}

static bool parses(const char *data, size_t length)
{
	jmp_buf catcher;

	plan_unload(&loaded);
	die_catcher = &catcher;
	if (setjmp(catcher))
		return false;
	plan_parse(&loaded, data, length, "p");
	die_catcher = NULL;
	return true;
}

#define SAME(field) (!memcmp(&loaded.field, &plan.field, sizeof(plan.field)))
#define SAME_TEXT(field) (!strcmp(loaded.field, plan.field))

static void test_fields(void)
{
	size_t length;
	__autofree char *data = save(&length);

	if (!check(parses(data, length), "a plan loads"))
		return;
	check(SAME(machine) && SAME(go) && SAME_TEXT(by) && SAME_TEXT(counters.items[0]) &&
		      SAME(fetch.items[0]),
	      "with its options and programs");
	check(SAME_TEXT(probes.items->name) && SAME_TEXT(probes.items->source) &&
		      SAME(probes.items->line) && SAME_TEXT(probes.items->refusal) &&
		      SAME(probes.items->def) && SAME(probes.items->approximate),
	      "its probes");
	check(SAME_TEXT(probes.items->vars.items->name) && SAME(probes.items->vars.items->format) &&
		      SAME(probes.items->vars.items->hidden) &&
		      SAME_TEXT(probes.items->vars.items->enumerators.items->name) &&
		      SAME(probes.items->vars.items->enumerators.items->value),
	      "their variables");
	check(SAME_TEXT(files.items->path) && SAME(files.items->kernel) &&
		      SAME_TEXT(files.items->build_id) && SAME(files.items->checksum) &&
		      loaded.files.items->fd == -1,
	      "its files");
	check(SAME(files.items->sites.items[0]) && SAME(files.items->actions.items[0]),
	      "and their sites");
}

static void test_damage(void)
{
	size_t length, accepted = 0;
	__autofree char *data = save(&length);

	for (size_t cut = 0; cut < length; cut++)
		accepted += parses(data, cut);
	is(accepted, 0, "a plan that is cut short anywhere is refused");
	for (size_t bit = 0; bit < 8 * length; bit++) {
		data[bit / 8] ^= BIT(bit % 8);
		accepted += parses(data, length);
		data[bit / 8] ^= BIT(bit % 8);
	}
	is(accepted, 0, "and so is one with any bit changed");
	data[strlen("probestat plan\n")] = PLAN_FORMAT + 1;
	check(!parses(data, length) && strstr(die_message, "format 4"), "a later format is named");
}

static void test_oldest_format(void)
{
	__autofree char *data = NULL;
	size_t length;

	plan.probes.items->approximate = false;
	data = save(&length);
	is(data[strlen("probestat plan\n")], 1, "a plan with no approximate probe has format 1");
}

static void refuses_with(u32 *field, const char *name)
{
	u32 right = (*field)++;
	size_t length;
	__autofree char *data = save(&length);

	check(!parses(data, length) && strstr(die_message, "damaged"), "%s is refused", name);
	*field = right;
}

static void flip(int fd, off_t offset)
{
	char byte;

	if (pread(fd, &byte, 1, offset) != 1 || pwrite(fd, &(char){ ~byte }, 1, offset) != 1)
		abort();
}

static void test_matching(void)
{
	int self = open("/proc/self/exe", O_RDONLY), fd = memfd_create("copy", 0);
	Elf64_Phdr code = {};
	struct plan_file file;
	struct build_id id;
	struct elf_image image;
	char chunk[4096];

	for (ssize_t length; (length = read(self, chunk, sizeof(chunk))) > 0;) {
		if (write(fd, chunk, length) != length)
			abort();
	}
	image_open(&image, self);
	for (u32 i = 0; code.p_type != PT_LOAD || !(code.p_flags & PF_X); i++) {
		if (!image_read_segment(&image, i, &code))
			abort();
	}
	id = image_read_build_id(&image);
	file = (struct plan_file){
		.path = "self",
		.build_id = id.hex,
		.checksum = plan_compute_checksum(self, "self"),
	};

	check(strlen(id.hex) == 40 && plan_file_matches(&file, fd), "a copy of a file matches");
	flip(fd, offsetof(Elf64_Ehdr, e_shnum));
	check(plan_file_matches(&file, fd), "also with other sections");
	flip(fd, code.p_offset + code.p_filesz - 1);
	check(!plan_file_matches(&file, fd), "but not with its last byte of code changed");
	id.hex[0] ^= 1;
	check(!plan_file_matches(&file, self), "nor with another build-id");
}

/* Every release must read this file.  Never make it anew. */
static void test_format_1(void)
{
	__autofree char *path = xasprintf("%s/selftests/fixtures/format-1.plan", getenv("SOURCE"));
	const struct plan_file *file;

	plan_load(&loaded, path);
	if (!check(loaded.machine == EM_X86_64 && loaded.probes.nr == 2 && loaded.files.nr == 1,
		   "a plan of format 1 loads"))
		return;
	file = loaded.files.items;
	is_str(loaded.probes.items[1].name, "get%entry", "with its probes");
	is_str(loaded.probes.items[1].vars.items[1].name, "id", "its variables");
	is_str(loaded.counters.items[0], "page-faults", "the event of its condition");
	is_str(file->build_id, "5d4ad8293e3f975cbec39f7a8022ea24ddf35754", "its build-id");
	check(file->sites.nr == 3 && file->sites.items[0].offset == 0x1149 &&
		      file->actions.items[0].kind == PROBESTAT_ACTION_ENTER &&
		      file->sites.items[2].offset == 0x11cc,
	      "and its sites");
}

/* Every release must read this file too. */
static void test_format_2(void)
{
	__autofree char *path = xasprintf("%s/selftests/fixtures/format-2.plan", getenv("SOURCE"));

	plan_load(&loaded, path);
	if (!check(loaded.probes.nr == 2 && loaded.files.nr == 1, "a plan of format 2 loads"))
		return;
	is_str(loaded.probes.items[1].name, "square", "a plan of format 2 has its probes");
	check(!loaded.probes.items[0].approximate && loaded.probes.items[1].approximate,
	      "a plan of format 2 marks only its vectorised probe as approximate");
}

/* And this one, of --kernel 'names_scale factor' 'names_slee?%return' in a test module. */
static void test_format_3(void)
{
	__autofree char *path = xasprintf("%s/selftests/fixtures/format-3.plan", getenv("SOURCE"));

	plan_load(&loaded, path);
	if (!check(loaded.probes.nr == 2 && loaded.files.nr == 2, "a plan of format 3 loads"))
		return;
	is_str(loaded.probes.items[0].kernel_symbol, "names_scale@probestat_test_names#1",
	       "a plan of format 3 has the symbols of its kernel functions");
	is_str(loaded.probes.items[0].vars.items[0].name, "factor",
	       "a plan of format 3 has the variables of its kernel functions");
	check(loaded.probes.items[0].required && !loaded.probes.items[1].required,
	      "a plan of format 3 requires only the function that no glob matched");
}

int main(void)
{
	make_plan();
	test_fields();
	test_damage();
	test_oldest_format();
	refuses_with(&plan.files.items->actions.items->probe, "an action of no probe");
	refuses_with(&plan.files.items->actions.items->fetch.first, "a program past the end");
	refuses_with(&plan.files.items->sites.items->nr_actions, "a site with too many actions");
	test_matching();
	test_format_1();
	test_format_2();
	test_format_3();
	return finish();
}
