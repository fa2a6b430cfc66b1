// SPDX-License-Identifier: GPL-2.0
/* A plan's offsets would corrupt any code other than the code that it was made from. */
#include "lib/input.h"
#include "runtime/arch/native.h"
#include "runtime/plan/checksum.h"
#include "runtime/plan/verify.h"

u64 plan_compute_checksum(int fd, const char *path)
{
	struct elf_image image;
	u64 hash;

	if (!image_open(&image, fd) || !plan_checksum_code(&image, &hash))
		die("%s is not an ELF file, or is truncated", path);
	return hash;
}

/* Some ways to strip a file remove its build-id.  The code then decides alone. */
static bool is_other_build(const struct plan_file *file, const struct build_id *id)
{
	return file->build_id && *id->hex && strcmp(file->build_id, id->hex) != 0;
}

bool plan_file_matches(const struct plan_file *file, int fd)
{
	struct elf_image image;
	struct build_id id;
	u64 hash;

	input_add(fd, file->path);
	if (!image_open(&image, fd))
		return false;
	id = image_read_build_id(&image);
	return !is_other_build(file, &id) && plan_checksum_code(&image, &hash) &&
	       hash == file->checksum;
}

void plan_check_file(const struct plan_file *file, int fd, const char *path)
{
	struct elf_image image;
	struct build_id id;

	if (plan_file_matches(file, fd))
		return;
	if (!image_open(&image, fd))
		die("%s is not an ELF file, so the plan is not for it", path);
	id = image_read_build_id(&image);
	if (is_other_build(file, &id))
		die("%s has build-id %s, but the plan is for %s; make the plan from this build",
		    path, id.hex, file->build_id);
	die("the code in %s does not match the content that the plan was made from; "
	    "make the plan from this build",
	    path);
}

static void check_kernel(const struct plan_file *file)
{
	struct build_id id = read_kernel_build_id(file->module);
	const char *name = file->module ?: "kernel";

	if (!*id.hex)
		die("cannot read the running %s's build-id; is %s?", name,
		    file->module ? "that module loaded" : "sysfs mounted");
	if (!file->build_id || strcmp(file->build_id, id.hex) != 0)
		die("%s has build-id %s, but the running %s has %s; "
		    "give -k the file of that build",
		    file->path, file->build_id ?: "none", name, id.hex);
}

static const char *get_machine_name(u32 machine)
{
	switch (machine) {
	case EM_X86_64:
		return "x86-64";
	case EM_AARCH64:
		return "arm64";
	case EM_ARM:
		return "32-bit Arm";
	default:
		return "another architecture";
	}
}

void plan_open_files(struct plan *plan)
{
	if (plan->files.nr && plan->machine != NATIVE_MACHINE)
		die("the probes are in code for %s, but this machine is %s; "
		    "run them there with --plan",
		    get_machine_name(plan->machine), get_machine_name(NATIVE_MACHINE));
	vec_for_each(file, &plan->files) {
		if (file->kernel) {
			if (file->by_address)
				file->build_id = xstrdup(read_kernel_build_id(NULL).hex);
			else
				check_kernel(file);
		} else if (file->fd < 0) {
			file->fd = open_regular(file->path);
			if (file->fd < 0)
				die_errno("cannot open %s, which the plan probes", file->path);
			plan_check_file(file, file->fd, file->path);
		}
	}
}
