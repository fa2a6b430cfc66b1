// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/elf/cursor.h"
#include "host/resolve/hwcaps.h"
#include "host/resolve/libraries.h"

#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define CACHE_HEADER_SIZE 48
#define MUSL_DEFAULT_PATH "/lib:/usr/local/lib:/usr/lib"
/* Libraries for other architectures are skipped, so one list serves all. */
#define MULTIARCH(triplet) "/lib/" triplet ":/usr/lib/" triplet ":"
#define DEFAULT_PATH                     \
	MULTIARCH("x86_64-linux-gnu")    \
	MULTIARCH("aarch64-linux-gnu")   \
	MULTIARCH("arm-linux-gnueabihf") \
	MULTIARCH("arm-linux-gnueabi") "/lib64:/usr/lib64:/lib:/usr/local/lib:/usr/lib"

/* An entry of /etc/ld.so.cache.  Strings are offsets from the header. */
struct cache_entry {
	u32 flags;
	u32 name;
	u32 path;
	u32 unused;
	u64 hwcap;
};

struct loaded_object {
	struct binary *binary; /* NULL if there is no program */
	struct loaded_object *loader; /* the object that needs it; NULL for the program */
	struct loaded_object *next;
};

struct library_lookup {
	const char *root;
	struct binary *program; /* or NULL */
	struct loaded_object *loader; /* the object that needs the library */
	const char *name;
	bool exact;
};

void paths_free(path_vec *paths)
{
	vec_for_each(path, paths)
		free(*path);
	free(paths->items);
}

bool library_matches_name(const char *path, const char *query)
{
	const char *name = get_basename(path), *rest;

	if (strncmp(query, "lib", 3) && !strncmp(name, "lib", 3))
		name += 3;
	if (strncmp(name, query, strlen(query)))
		return false;
	rest = name + strlen(query);
	if (strstr(query, ".so"))
		return !*rest || *rest == '.';
	/* Before version 2.34, glibc's files had names such as libc-2.31.so. */
	if (*rest == '-' && isdigit((u8)rest[1]))
		rest = strstr(rest, ".so") ?: rest;
	return !strncmp(rest, ".so", 3);
}

/* The value of the next entry with @tag in a dynamic section, or 0. */
static u64 read_dynamic_value(struct cursor *dynamic, u64 tag)
{
	for (;;) {
		u64 found = cursor_read_fixed(dynamic, dynamic->address_size);
		u64 value = cursor_read_fixed(dynamic, dynamic->address_size);

		if (found == tag || found == DT_NULL)
			return found ? value : 0;
	}
}

static struct cursor open_dynamic_section(struct binary *bin)
{
	const GElf_Phdr *segment = bin ? binary_find_segment(bin, PT_DYNAMIC) : NULL;

	return segment ? cursor_init(bin, segment->p_vaddr) : (struct cursor){ .failed = true };
}

static const char *read_dynamic_string(struct binary *bin, struct cursor *dynamic, u64 tag)
{
	struct cursor strings = open_dynamic_section(bin);
	u64 offset = read_dynamic_value(dynamic, tag);

	if (!offset)
		return NULL;
	strings = cursor_init(bin, read_dynamic_value(&strings, DT_STRTAB) + offset);
	return cursor_read_string(&strings);
}

static const char *get_dynamic_string(struct binary *bin, u64 tag)
{
	struct cursor dynamic = open_dynamic_section(bin);

	return read_dynamic_string(bin, &dynamic, tag);
}

/* NULL unless @path is a library that the program can load. */
static struct binary *open_library(const struct library_lookup *lookup, const char *path)
{
	struct binary *bin = binary_try_open(lookup->root, path);

	if (!bin)
		return NULL;
	/* x32 has the machine number of x86-64. */
	if (lookup->program ?
		    bin->machine == lookup->program->machine &&
			    bin->address_size == lookup->program->address_size :
		    bin->machine != EM_386 && (bin->machine != EM_X86_64 || bin->address_size == 8))
		return bin;
	binary_close(bin);
	return NULL;
}

static struct binary *open_in_directory(const struct library_lookup *lookup, const char *directory,
					const char *name)
{
	__autofree char *path = xasprintf("%s/%s", directory, name);

	return open_library(lookup, path);
}

static struct binary *search_directory(const struct library_lookup *lookup, const char *directory)
{
	struct binary *found = NULL;
	DIR *entries;

	if (lookup->exact)
		return open_in_directory(lookup, directory, lookup->name);
	entries = fdopendir(open_in_root(lookup->root, directory));
	if (!entries)
		return NULL;
	for (struct dirent *entry; !found && (entry = readdir(entries));)
		if (library_matches_name(entry->d_name, lookup->name))
			found = open_in_directory(lookup, directory, entry->d_name);
	closedir(entries);
	return found;
}

/* The program's PT_INTERP, or "". */
static const char *get_interpreter(const struct library_lookup *lookup)
{
	const struct binary *program = lookup->program;
	const GElf_Phdr *segment = program ? binary_find_segment(program, PT_INTERP) : NULL;
	struct cursor path = segment ? cursor_init(program, segment->p_vaddr) : (struct cursor){};

	return cursor_read_string(&path);
}

static bool uses_musl(const struct library_lookup *lookup)
{
	return strstr(get_interpreter(lookup), "musl");
}

/* Under another root, the CPU may be another too. */
static const char *const *get_subdirectories(const struct library_lookup *lookup)
{
	static const char *const none[] = { "" };

	return uses_musl(lookup) ? none : hwcaps_get_subdirectories(*lookup->root);
}

static struct binary *search_tree(const struct library_lookup *lookup, const char *directory)
{
	for (const char *const *subdir = get_subdirectories(lookup);; subdir++) {
		__autofree char *path = xasprintf("%s%s", directory, *subdir);
		struct binary *found = search_directory(lookup, path);

		if (found || !**subdir)
			return found;
	}
}

/* $ORIGIN in the @list of directories is that of @owner. */
static struct binary *search_list(const struct library_lookup *lookup, const char *list,
				  const struct binary *owner)
{
	__autofree char *copy = xstrdup(list ?: ""), *origin = xstrdup(owner ? owner->path : "");
	const char *origin_directory = dirname(origin);
	struct binary *found = NULL;

	for (char *rest = *copy ? copy : NULL; rest && !found;) {
		const char *entry = strsep(&rest, ":");
		size_t skip = !strncmp(entry, "$ORIGIN", 7)   ? 7 :
			      !strncmp(entry, "${ORIGIN}", 9) ? 9 :
								0;
		__autofree char *directory = xasprintf("%s%s", skip ? origin_directory : "",
						       entry + skip);

		found = search_tree(lookup, *directory ? directory : ".");
	}
	return found;
}

/* Searches only the entries in the hwcaps subdirectory @subdir. */
static struct binary *search_cache_entries(const struct library_lookup *lookup, struct cursor cache,
					   const char *subdir)
{
	struct binary *found = NULL;
	struct cache_entry entry;
	u32 count;

	memcpy(&count, cache.position + strlen(CACHE_MAGIC), sizeof(count));
	if (count > (cache.remaining - CACHE_HEADER_SIZE) / sizeof(entry))
		return NULL;
	for (size_t i = 0; i < count && !found; i++) {
		struct cursor string;
		const char *name, *path;

		memcpy(&entry, cache.position + CACHE_HEADER_SIZE + i * sizeof(entry),
		       sizeof(entry));
		string = cursor_at_offset(cache, entry.name);
		name = cursor_read_string(&string);
		string = cursor_at_offset(cache, entry.path);
		path = cursor_read_string(&string);
		if ((*subdir ? entry.hwcap && strstr(path, subdir) : !entry.hwcap) &&
		    (lookup->exact ? !strcmp(name, lookup->name) :
				     library_matches_name(name, lookup->name)))
			found = open_library(lookup, path);
	}
	return found;
}

static struct binary *search_cache(const struct library_lookup *lookup)
{
	int fd = open_in_root(lookup->root, "/etc/ld.so.cache");
	struct binary *found = NULL;
	struct cursor cache = {};
	struct stat status = {};
	u8 *file;

	if (fd < 0)
		return NULL;
	fstat(fd, &status);
	file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (file == MAP_FAILED)
		return NULL;
	/* A table in an older format may come first. */
	cache.position = memmem(file, status.st_size, CACHE_MAGIC, strlen(CACHE_MAGIC));
	cache.remaining = cache.position ? file + status.st_size - cache.position : 0;
	for (const char *const *subdir = get_subdirectories(lookup);
	     cache.remaining >= CACHE_HEADER_SIZE; subdir++) {
		found = search_cache_entries(lookup, cache, *subdir);
		if (found || !**subdir)
			break;
	}
	munmap(file, status.st_size);
	return found;
}

/* The helper's environment does not apply to a target under another @root. */
static const char *get_target_env(const char *root, const char *name)
{
	return *root ? NULL : getenv(name);
}

/* The text of a small configuration file, with a colon for each newline or blank; or NULL. */
static char *read_path_list(const char *root, const char *path)
{
	int fd = open_in_root(root, path);
	char text[PATH_MAX];
	ssize_t length;

	if (fd < 0)
		return NULL;
	length = read(fd, text, sizeof(text));
	close(fd);
	while (length > 0 && isspace((u8)text[length - 1]))
		length--;
	for (ssize_t i = 0; i < length; i++)
		text[i] = isspace((u8)text[i]) ? ':' : text[i];
	return length < 0 ? NULL : xstrndup(text, length);
}

/* musl's loader is itself each of these libraries. */
static bool is_part_of_musl(const char *name)
{
	static const char *const parts[] = { "c", "pthread", "rt", "m", "dl", "util", "xnet" };
	size_t length;

	name += strncmp(name, "lib", 3) ? 0 : 3;
	length = strcspn(name, ".");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (length == strlen(parts[i]) && !strncmp(name, parts[i], length))
			return true;
	return false;
}

/* PREFIX/lib/ld-musl-ARCH.so.1 reads its system path from PREFIX/etc/ld-musl-ARCH.path. */
static char *read_musl_path(const struct library_lookup *lookup)
{
	__autofree char *copy = xstrdup(get_interpreter(lookup)), *path = NULL;
	const char *name = get_basename(get_interpreter(lookup));

	path = xasprintf("%s/etc/%.*s.path", dirname(dirname(copy)), (int)strcspn(name, "."), name);
	return read_path_list(lookup->root, path) ?: xstrdup(MUSL_DEFAULT_PATH);
}

/* musl has no cache, and inherits DT_RUNPATH as it does DT_RPATH. */
static struct binary *search_as_musl(const struct library_lookup *lookup)
{
	__autofree char *system_path = NULL;
	struct binary *found;

	if (is_part_of_musl(lookup->name))
		return open_library(lookup, get_interpreter(lookup));
	found = search_list(lookup, get_target_env(lookup->root, "LD_LIBRARY_PATH"), NULL);
	for (const struct loaded_object *object = lookup->loader; object && !found;
	     object = object->loader)
		found = search_list(lookup,
				    get_dynamic_string(object->binary, DT_RUNPATH) ?:
					    get_dynamic_string(object->binary, DT_RPATH),
				    object->binary);
	system_path = read_musl_path(lookup);
	return found ?: search_list(lookup, system_path, NULL);
}

/* A glibc under a prefix of its own has that prefix's libraries, not those of the system. */
static struct binary *search_interpreter_directory(const struct library_lookup *lookup)
{
	__autofree char *copy = xstrdup(get_interpreter(lookup));
	const char *directory = dirname(copy);

	if (*directory != '/' || !strcmp(directory, "/lib") || !strcmp(directory, "/lib64"))
		return NULL;
	return search_tree(lookup, directory);
}

/* In the order of ld.so(8). */
static struct binary *search_library(const struct library_lookup *lookup)
{
	struct binary *loader = lookup->loader->binary, *found = NULL;
	const char *runpath = get_dynamic_string(loader, DT_RUNPATH);
	const char *path = get_target_env(lookup->root, "LD_LIBRARY_PATH");

	if (strchr(lookup->name, '/'))
		return open_library(lookup, lookup->name);
	if (uses_musl(lookup))
		return search_as_musl(lookup);
	for (const struct loaded_object *object = lookup->loader; object && !found && !runpath;
	     object = object->loader)
		if (!get_dynamic_string(object->binary, DT_RUNPATH))
			found = search_list(lookup, get_dynamic_string(object->binary, DT_RPATH),
					    object->binary);
	found = found ?: search_list(lookup, path, lookup->program);
	found = found ?: search_list(lookup, runpath, loader);
	found = found ?: search_interpreter_directory(lookup);
	found = found ?: search_cache(lookup);
	return found ?: search_list(lookup, DEFAULT_PATH, NULL);
}

/* Adds the library to the list that starts at @last, unless it is there. */
static void load_library(struct loaded_object *last, const struct library_lookup *lookup)
{
	struct binary *found;

	for (; last->next; last = last->next)
		if (!strcmp(get_basename(last->next->binary->path), get_basename(lookup->name)))
			return;
	found = *lookup->name ? search_library(lookup) : NULL;
	if (!found)
		return;
	last->next = xcalloc(1, sizeof(*last));
	*last->next = (struct loaded_object){ found, lookup->loader, NULL };
}

path_vec list_needed_libraries(const char *root, struct binary *program)
{
	struct loaded_object first = { .binary = program }, *library;
	struct library_lookup lookup = { root, program, &first, NULL, true };
	__autofree char *listed = uses_musl(&lookup) ? NULL :
						       read_path_list(root, "/etc/ld.so.preload");
	__autofree char *preload = xasprintf("%s:%s", get_target_env(root, "LD_PRELOAD") ?: "",
					     listed ?: "");
	path_vec paths = {};

	for (char *rest = preload; (lookup.name = strsep(&rest, ": "));)
		load_library(&first, &lookup);
	for (; lookup.loader; lookup.loader = lookup.loader->next) {
		struct cursor dynamic = open_dynamic_section(lookup.loader->binary);

		while ((lookup.name = read_dynamic_string(lookup.loader->binary, &dynamic,
							  DT_NEEDED)))
			load_library(&first, &lookup);
	}
	while ((library = first.next)) {
		first.next = library->next;
		*vec_add(&paths) = xstrdup(library->binary->path);
		binary_close(library->binary);
		free(library);
	}
	return paths;
}

static char *find_for_program(const char *root, struct binary *program, const char *query)
{
	struct library_lookup lookup = { root, program,
					 &(struct loaded_object){ .binary = program }, query,
					 false };
	path_vec needed = program ? list_needed_libraries(root, program) : (path_vec){};
	struct binary *found;
	char *path = NULL;

	vec_for_each(each, &needed)
		if (!path && library_matches_name(*each, query))
			path = xstrdup(*each);
	paths_free(&needed);
	found = path ? NULL : search_library(&lookup);
	if (found) {
		path = xstrdup(found->path);
		binary_close(found);
	}
	if (path && *root && strstr(path, HWCAPS))
		die("whether %s is %s depends on the target's CPU; give its path", query, path);
	return path;
}

char *library_find(const char *root, struct binary *program, const char *query)
{
	/* Without a program, as under -a, /bin/sh identifies the system's ABI and loader. */
	struct binary *shell = program ? NULL : binary_try_open(root, "/bin/sh");
	char *path = shell ? find_for_program(root, shell, query) : NULL;

	if (shell)
		binary_close(shell);
	return path ?: find_for_program(root, program, query);
}
