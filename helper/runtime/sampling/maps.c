// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "runtime/plan/checksum.h"
#include "runtime/sampling/maps.h"

/* A file that is mapped as code.  It is opened at its first sample. */
struct mapped_file {
	char *path;
	u64 inode;
	enum {
		OBJECT_NEW,
		OBJECT_OPEN,
		OBJECT_UNUSABLE
	} state;
	u32 file; /* index in samples.files */
	struct timespec modified;
	VEC(Elf64_Phdr) segments; /* those that are loaded */
};

struct inode_entry {
	struct inode_key {
		u64 device;
		u64 inode;
	} key;
	struct mapped_file *object;
};

struct file_mapping {
	u64 start;
	u64 end;
	u64 offset;
	struct mapped_file *object; /* NULL if there is no file */
	enum unattributed_reason
		reason; /* for its samples, unless @object is a readable ELF file */
};

/*
 * The kernel does not report unmapping.  That does no harm: there are no samples in such a range
 * until something else is mapped there, and a later mapping hides an earlier one.
 */
struct process {
	u64 key; /* pid */
	bool known; /* else the rest is empty */
	u64 valid_since; /* the mappings hold from this time on */
	u64 exit_time; /* when maps_remove_exited() found that it had exited, or 0 */
	struct file_mapping program; /* the executable's code, which is never unloaded */
	VEC(struct file_mapping) mappings;
};

static bool is_rewritten(const struct maps *maps, const struct mapped_file *object)
{
	struct stat status;

	return object->state == OBJECT_OPEN &&
	       (fstat(maps->samples->files.items[object->file].fd, &status) ||
		status.st_mtim.tv_sec != object->modified.tv_sec ||
		status.st_mtim.tv_nsec != object->modified.tv_nsec);
}

static struct mapped_file *get_mapped_file(struct maps *maps, const struct code_mapping *map)
{
	struct inode_key key = { map->device, map->inode };
	struct inode_entry *entry = table_get(&maps->inodes, key);
	struct mapped_file *object = entry->object;

	/* Unless the file is held open, its inode's number may have gone to another. */
	if (object && !is_rewritten(maps, object) &&
	    (object->state == OBJECT_OPEN ||
	     (object->state == OBJECT_NEW && !strcmp(object->path, map->path))))
		return object;
	object = xcalloc(1, sizeof(*object));
	object->path = xstrdup(map->path);
	strip_deleted_suffix(object->path);
	object->inode = map->inode;
	*vec_add(&maps->objects) = object;
	entry->object = object;
	return object;
}

/* Opens @path only if it is still @inode, since the target controls the path.  Frees @path. */
static int open_inode(char *path, u64 inode)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	__autofree char *fd_path = xasprintf("/proc/self/fd/%d", handle);
	struct stat status;

	free(path);
	if (handle < 0)
		return -1;
	if (!fstat(handle, &status) && status.st_ino == inode)
		fd = open_regular(fd_path);
	close(handle);
	return fd;
}

static bool read_segments(struct mapped_file *object, const struct elf_image *image, u64 file_size)
{
	Elf64_Phdr segment;

	for (u32 i = 0; i < image->nr_segments; i++) {
		if (!image_read_segment(image, i, &segment))
			return false;
		if (segment.p_type != PT_LOAD)
			continue;
		if (segment.p_flags & PF_X && (segment.p_filesz > file_size ||
					       segment.p_offset > file_size - segment.p_filesz))
			return false;
		*vec_add(&object->segments) = segment;
	}
	return true;
}

static void open_object(struct maps *maps, pid_t pid, const struct file_mapping *mapping)
{
	struct mapped_file *object = mapping->object;
	struct build_id build_id = {};
	struct sample_file *file;
	struct elf_image image;
	struct stat status;
	u64 checksum = 0;
	bool readable;
	int fd;

	object->state = OBJECT_UNUSABLE;
	fd = open_inode(xasprintf("/proc/%d/map_files/%llx-%llx", pid, mapping->start,
				  mapping->end),
			object->inode);
	if (fd < 0)
		fd = open_inode(xasprintf("/proc/%d/root%s", pid, object->path), object->inode);
	if (fd < 0)
		fd = open_inode(xstrdup(object->path), object->inode);
	if (fd < 0)
		return;
	readable = !fstat(fd, &status) && image_open(&image, fd) &&
		   read_segments(object, &image, status.st_size);
	if (readable)
		build_id = image_read_build_id(&image);
	if (!readable || (!*build_id.hex && !plan_checksum_code(&image, &checksum))) {
		close(fd);
		return;
	}
	object->state = OBJECT_OPEN;
	object->modified = status.st_mtim;
	object->file = maps->samples->files.nr;
	file = vec_add(&maps->samples->files);
	file->path = xstrdup(object->path);
	file->fd = fd;
	file->build_id = *build_id.hex ? xstrdup(build_id.hex) : NULL;
	file->checksum = checksum;
}

/* Computes *@bias: a run-time address in @mapping minus its link-time address. */
static bool get_load_bias(struct maps *maps, pid_t pid, const struct file_mapping *mapping,
			  u64 *bias)
{
	struct mapped_file *object = mapping->object;

	if (object && object->state == OBJECT_NEW)
		open_object(maps, pid, mapping);
	if (!object || object->state != OBJECT_OPEN)
		return false;
	vec_for_each(segment, &object->segments) {
		if (segment->p_flags & PF_X &&
		    mapping->offset < segment->p_offset + segment->p_filesz &&
		    segment->p_offset < mapping->offset + (mapping->end - mapping->start)) {
			*bias = mapping->start - mapping->offset + segment->p_offset -
				segment->p_vaddr;
			return true;
		}
	}
	return false;
}

static bool find_data(struct maps *maps, const struct probestat_sample *sample,
		      const struct file_mapping *mapping, struct sample_key *key)
{
	u64 bias;

	if (!sample->address || !get_load_bias(maps, sample->pid, mapping, &bias))
		return false;
	vec_for_each(segment, &mapping->object->segments) {
		if (sample->address - bias - segment->p_vaddr < segment->p_memsz) {
			key->data_file = mapping->object->file;
			key->data_address = sample->address - bias;
			return true;
		}
	}
	return false;
}

static enum unattributed_reason classify_mapping(const struct code_mapping *map)
{
	static const char *const memory_files[] = { "/memfd:", "/dev/zero", "/SYSV",
						    "/anon_hugepage" };

	if (!map->inode)
		return strcmp(map->path, "[vdso]") ? UNATTRIBUTED_ANONYMOUS : UNATTRIBUTED_VDSO;
	for (size_t i = 0; i < ARRAY_SIZE(memory_files); i++)
		if (!strncmp(map->path, memory_files[i], strlen(memory_files[i])))
			return UNATTRIBUTED_ANONYMOUS;
	return UNATTRIBUTED_NO_FILE;
}

static void add_mapping(struct maps *maps, struct process *process, const struct code_mapping *map,
			bool is_program)
{
	struct file_mapping mapping = { map->start, map->end, map->offset, NULL,
					classify_mapping(map) };
	size_t kept = 0;

	if (map->inode)
		mapping.object = get_mapped_file(maps, map);
	vec_for_each(old, &process->mappings)
		if (old->start < mapping.start || old->end > mapping.end)
			process->mappings.items[kept++] = *old;
	process->mappings.nr = kept;
	*vec_add(&process->mappings) = mapping;
	if (is_program)
		process->program = mapping;
}

static void reset_process(struct process *process)
{
	free(process->mappings.items);
	*process = (struct process){ .key = process->key };
}

static pid_t get_tgid(pid_t tid)
{
	__autofree char *path = xasprintf("/proc/%d/status", tid);
	FILE *status = fopen(path, "re");
	char line[128];
	pid_t pid = tid;

	while (status && fgets(line, sizeof(line), status))
		if (!strncmp(line, "Tgid:", 5))
			pid = strtol(line + 5, NULL, 10);
	if (status)
		fclose(status);
	return pid;
}

void maps_read(struct maps *maps, pid_t tid)
{
	__autofree char *link = xasprintf("/proc/%d/exe", tid);
	struct process *process = table_get(&maps->processes, get_tgid(tid));
	code_mapping_vec mappings = {};
	struct stat program = {};

	reset_process(process);
	process->known = true;
	/* Replaying a later change that /proc already shows is harmless. */
	process->valid_since = get_time_ns();
	stat(link, &program);
	read_code_mappings(tid, &mappings);
	vec_for_each(map, &mappings) {
		u64 bias;

		add_mapping(maps, process, map, map->inode && map->inode == program.st_ino);
		/* A deleted file is reachable only through the process, which may exit soon. */
		if (strstr(map->path, " (deleted)"))
			get_load_bias(maps, tid, &process->mappings.items[process->mappings.nr - 1],
				      &bias);
	}
	free_code_mappings(&mappings);
}

void maps_read_all(struct maps *maps)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	u64 pid;

	if (!proc)
		die_errno("cannot list the processes in /proc");
	while ((entry = readdir(proc)))
		if (parse_u64(entry->d_name, &pid))
			maps_read(maps, pid);
	closedir(proc);
}

static void fork_process(struct maps *maps, const struct sideband_event *change)
{
	struct process *child = table_find(&maps->processes, change->pid);
	struct process *parent = table_find(&maps->processes, change->parent), copy;

	if (child && change->time < child->valid_since)
		return;
	if (child)
		reset_process(child);
	if (!parent || !parent->known || change->time < parent->valid_since)
		return;
	copy = *parent;
	child = table_get(&maps->processes, change->pid);
	child->known = true;
	child->program = copy.program;
	vec_for_each(mapping, &copy.mappings)
		*vec_add(&child->mappings) = *mapping;
}

void maps_apply_change(struct maps *maps, const struct sideband_event *change)
{
	struct process *process = table_find(&maps->processes, change->pid);

	if (change->kind == CHANGE_LOST) {
		vec_for_each(each, &maps->processes)
			reset_process(each);
	} else if (change->kind == CHANGE_FORK) {
		fork_process(maps, change);
	} else if (!process || !process->known || change->time < process->valid_since) {
		return;
	} else if (change->kind == CHANGE_EXEC) {
		reset_process(process);
		process->known = true;
	} else {
		/* The executable is the first thing that an exec maps. */
		add_mapping(maps, process, &change->map,
			    change->map.inode && !process->program.object);
	}
}

/* Sets *@found to the mapping of @address in the process of @sample, or returns why it cannot. */
static enum unattributed_reason find_mapping(struct maps *maps,
					     const struct probestat_sample *sample, u64 address,
					     const struct file_mapping **found, u64 *bias)
{
	struct process *process = table_get(&maps->processes, sample->pid);

	if (!process->known) {
		maps_read(maps, sample->pid);
		process = table_get(&maps->processes, sample->pid);
	}
	if (sample->time < process->valid_since)
		return sample->pid ? UNATTRIBUTED_MAPS_LOST : UNATTRIBUTED_NO_FILE;
	for (size_t i = process->mappings.nr; i--;) {
		const struct file_mapping *mapping = &process->mappings.items[i];

		if (address < mapping->start || address >= mapping->end)
			continue;
		*found = mapping;
		return get_load_bias(maps, sample->pid, mapping, bias) ? NR_UNATTRIBUTED :
									 mapping->reason;
	}
	return UNATTRIBUTED_NO_FILE;
}

enum unattributed_reason maps_find(struct maps *maps, const struct probestat_sample *sample,
				   struct sample_key *key)
{
	const struct file_mapping *mapping;
	enum unattributed_reason reason;
	u64 bias;

	reason = find_mapping(maps, sample, sample->ip, &mapping, &bias);
	if (reason != NR_UNATTRIBUTED)
		return reason;
	*key = (struct sample_key){ .file = mapping->object->file, .address = sample->ip - bias };
	/* Only these two files are known to be still mapped. */
	if (!find_data(maps, sample, mapping, key))
		find_data(maps, sample, &table_get(&maps->processes, sample->pid)->program, key);
	return NR_UNATTRIBUTED;
}

struct sample_node_key maps_find_frame(struct maps *maps, const struct probestat_sample *sample,
				       u64 address)
{
	const struct file_mapping *mapping;
	enum unattributed_reason reason;
	u64 bias;

	reason = find_mapping(maps, sample, address, &mapping, &bias);
	if (reason != NR_UNATTRIBUTED)
		return (struct sample_node_key){ .file = NO_SAMPLE_FILE, .offset = reason };
	return (struct sample_node_key){ .file = mapping->object->file,
					 .offset = address - mapping->start + mapping->offset };
}

void maps_remove_exited(struct maps *maps, u64 time)
{
	typeof(maps->processes) live_processes = {};

	vec_for_each(process, &maps->processes) {
		if (process->exit_time && process->exit_time < time) {
			reset_process(process);
			continue;
		}
		if (!process->exit_time && kill(process->key, 0) && errno == ESRCH)
			process->exit_time = get_time_ns();
		*table_get(&live_processes, process->key) = *process;
	}
	table_free(&maps->processes);
	maps->processes = live_processes;
}

void maps_free(struct maps *maps)
{
	vec_for_each(process, &maps->processes)
		reset_process(process);
	vec_for_each(object, &maps->objects) {
		free((*object)->path);
		free((*object)->segments.items);
		free(*object);
	}
	free(maps->objects.items);
	table_free(&maps->processes);
	table_free(&maps->inodes);
}
