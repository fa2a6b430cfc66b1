// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/elf/symbols.h"
#include "host/resolve/files.h"
#include "lib/proc_maps.h"

struct file_id {
	u64 device;
	u64 inode;
};

struct open_file {
	struct file_id key;
	struct binary *binary;
};

static TABLE(struct open_file) open_files;

static struct file_id get_file_id(int fd)
{
	struct stat status = {};

	fstat(fd, &status);
	return (struct file_id){ status.st_dev, status.st_ino };
}

/* The path of the target's root directory, or "" if it is the helper's own. */
static char *get_target_root(const struct request *request)
{
	char *root = xasprintf("/proc/%d/root", request->pid);
	struct stat target, self;

	if (request->pid && !request->sysroot && !stat(root, &target) && !stat("/", &self)) {
		__autofree char *namespace = xasprintf("/proc/%d/ns/mnt", request->pid);

		if (target.st_dev != self.st_dev || target.st_ino != self.st_ino ||
		    (!stat(namespace, &target) && !stat("/proc/self/ns/mnt", &self) &&
		     target.st_ino != self.st_ino))
			return root;
	}
	free(root);
	if (!request->sysroot)
		return xstrdup("");
	root = realpath(request->sysroot, NULL);
	if (!root)
		die_errno("cannot use --sysroot %s", request->sysroot);
	return root;
}

/* Returns the cached binary for @fd, or opens it.  Takes ownership of @fd. */
static struct binary *register_binary(int fd, const char *root, const char *fallback_path)
{
	__autofree char *path = get_descriptor_path(fd), *prefix = realpath(root, NULL);
	size_t skip = prefix ? strlen(prefix) : 0;
	struct open_file *entry = table_find(&open_files, get_file_id(fd));
	struct binary *binary;

	if (entry) {
		close(fd);
		return entry->binary;
	}
	if (!path || strncmp(path, prefix ?: "", skip) || path[skip] != '/')
		skip = 0;
	binary = binary_open_fd(fd, root, path ? path + skip : fallback_path);
	table_get(&open_files, get_file_id(fd))->binary = binary;
	return binary;
}

void cache_binary(struct binary *binary)
{
	table_get(&open_files, get_file_id(binary->fd))->binary = binary;
}

struct binary *get_binary_by_fd(int fd)
{
	struct open_file *entry = table_find(&open_files, get_file_id(fd));

	if (entry)
		return entry->binary;
	return binary_is_loadable(fd) ? register_binary(fcntl(fd, F_DUPFD_CLOEXEC, 0), "", "?") :
					NULL;
}

/* The executable mappings of @pid that have a file, with " (deleted)" removed from their paths. */
static code_mapping_vec read_file_mappings(pid_t pid)
{
	code_mapping_vec mappings = {};
	size_t count = 0;

	if (!read_code_mappings(pid, &mappings))
		die_errno("cannot read /proc/%d/maps", pid);
	vec_for_each(mapping, &mappings) {
		strip_deleted_suffix(mapping->path);
		if (mapping->path[0] == '/')
			mappings.items[count++] = *mapping;
		else
			free(mapping->path);
	}
	mappings.nr = count;
	return mappings;
}

/* Opens the file @name that @pid has mapped, even if its path was replaced; or returns -1. */
static int open_mapped(pid_t pid, const char *root, const char *name)
{
	code_mapping_vec mappings = read_file_mappings(pid);
	int fd = -1;

	vec_for_each(mapping, &mappings) {
		__autofree char *link = NULL;

		if (strcmp(mapping->path, name) && strcmp(get_basename(mapping->path), name) &&
		    !library_matches_name(mapping->path, name))
			continue;
		link = xasprintf("/proc/%d/map_files/%llx-%llx", pid, mapping->start, mapping->end);
		fd = open_in_root(NULL, link);
		/* map_files needs privileges, which probing has but listing may lack. */
		if (fd < 0)
			fd = open_in_root(root, mapping->path);
		break;
	}
	free_code_mappings(&mappings);
	return fd;
}

static int open_executable(const struct request *request)
{
	__autofree char *link = xasprintf("/proc/%d/exe", request->pid);
	int fd;

	if (!request->pid && !request->executable)
		return -1;
	fd = open_in_root(NULL, request->pid ? link : request->executable);
	if (fd < 0)
		die_errno("cannot open %s", request->pid ? link : request->executable);
	return fd;
}

struct binary *open_target_executable(const struct request *request)
{
	int fd = open_executable(request);
	bool loadable = fd >= 0 && binary_is_loadable(fd);

	if (fd >= 0)
		close(fd);
	return loadable ? resolve_binary(request, NULL) : NULL;
}

/* The program whose libraries a bare name selects: the target, or the first -x that is one. */
static struct binary *find_main_program(const struct request *request)
{
	const struct open_file *program;

	if (request->pid || request->executable)
		return open_target_executable(request);
	program = vec_find(entry, &open_files, binary_find_segment(entry->binary, PT_INTERP));
	return program ? program->binary : NULL;
}

static int open_program(const char *root, const char *name)
{
	__autofree char *list = xstrdup((*root ? NULL : getenv("PATH")) ?:
						"/usr/bin:/usr/sbin:/bin:/sbin");
	int fd = -1;

	for (char *rest = list; rest && fd < 0;) {
		__autofree char *path = xasprintf("%s/%s", strsep(&rest, ":"), name);

		fd = open_in_root(root, path);
	}
	return fd;
}

static int open_bare_name(const struct request *request, const char *root, const char *name)
{
	int fd = open_in_root(NULL, name);
	__autofree char *library = NULL;
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status) && !S_ISDIR(status.st_mode))
		return fd;
	if (fd >= 0)
		close(fd);
	/* sqlite3 is the program if there is one, and else libsqlite3. */
	fd = strncmp(name, "lib", 3) ? open_program(root, name) : -1;
	if (fd >= 0)
		return fd;
	library = library_find(root, find_main_program(request), name);
	fd = library ? open_in_root(root, library) : open_program(root, name);
	if (fd < 0)
		die("there is no library, program or file called %s%s%s; give its path", name,
		    *root ? " in " : "", root);
	return fd;
}

static int open_path(const char *root, const char *path)
{
	int fd = open_in_root(*path == '/' ? root : NULL, path);

	if (fd < 0 && errno == ENOENT)
		fd = open_in_root(*path == '/' ? NULL : root, path);
	if (fd < 0)
		die_errno("cannot open %s", path);
	return fd;
}

static int open_for_process(const struct request *request, const char *root, const char *name)
{
	__autofree char *cwd = getcwd(NULL, 0), *path = NULL;
	int fd = open_mapped(request->pid, root, name), mapped;

	if (fd < 0 && cwd && !strncmp(name, "./", 2)) {
		path = xasprintf("%s%s", strcmp(cwd, "/") ? cwd : "", name + 1);
		fd = open_mapped(request->pid, root, path);
		free(path);
		path = NULL;
	}
	if (fd >= 0)
		return fd;

	/* The name may be a link to what is mapped, or the process may load it later. */
	fd = strchr(name, '/') ? open_path(root, name) : open_bare_name(request, root, name);
	path = get_descriptor_path(fd);
	mapped = path ? open_mapped(request->pid, root, path) : -1;
	if (mapped < 0)
		return fd;
	close(fd);
	return mapped;
}

struct binary *resolve_binary(const struct request *request, const char *name)
{
	__autofree char *root = get_target_root(request);
	int fd;

	if (!name)
		fd = open_executable(request);
	else if (request->pid)
		fd = open_for_process(request, root, name);
	else
		fd = strchr(name, '/') ? open_path(root, name) :
					 open_bare_name(request, root, name);
	if (fd < 0)
		die("there is no program to look in; name one, or a library, with -x FILE");
	return register_binary(fd, root, name ?: request->executable ?: "the target");
}

struct binary *open_kernel_binary(const char *path)
{
	struct binary *bin = register_binary(open_path("", path), "", path);

	if (!bin->module_name && !binary_lookup_symbol(bin, "_stext"))
		die("%s is not a vmlinux with symbols or a .ko; give -k the one in the kernel's\n"
		    "build tree or debug package",
		    bin->path);
	bin->kernel = true;
	return bin;
}

struct binary *open_probe_binary(const struct request *request, const struct probe_request *probe)
{
	struct binary *bin;

	if (probe->kernel && !probe->file)
		die("this needs the kernel's debug information; give -k a vmlinux or a .ko");
	if (probe->kernel)
		return open_kernel_binary(probe->file);
	bin = resolve_binary(request, probe->file);
	if (bin->module_name)
		die("%s is a kernel module; give it to -k, not to -x", bin->path);
	return bin;
}

path_vec list_target_libraries(const struct request *request)
{
	__autofree char *root = get_target_root(request);
	struct binary *program = find_main_program(request);
	code_mapping_vec mappings;
	path_vec paths = {};

	if (!request->pid)
		return program ? list_needed_libraries(root, program) : paths;
	mappings = read_file_mappings(request->pid);
	vec_for_each(mapping, &mappings)
		if (strstr(get_basename(mapping->path), ".so"))
			*vec_add(&paths) = xstrdup(mapping->path);
	free_code_mappings(&mappings);
	return paths;
}
