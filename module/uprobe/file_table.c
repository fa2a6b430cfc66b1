// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "compat/mm.h"
#include "file_table.h"
#include "lib/user_memory.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/thread.h"

static struct file *reopen_file(const struct file *file, const struct cred *cred)
{
	/* Without O_NONBLOCK, whoever holds a lease could keep this waiting. */
	return dentry_open(&file->f_path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, cred);
}

static bool has_site_set(const struct ps_session *session, const struct inode *inode)
{
	const struct ps_site_set *set;

	list_for_each_entry(set, &session->sites.sets, node)
		if (ps_site_set_get_inode(set) == inode)
			return true;
	return false;
}

/*
 * Whether @session may hold @file open.  Not if it can stall, since the uprobe core reads it while
 * blocking every fork in the system.  Nor an unprobed memfd, through which a target could make the
 * session pin any amount of memory.
 */
bool ps_file_may_retain(const struct ps_session *session, const struct file *file)
{
	const struct inode *inode = d_real_inode(file->f_path.dentry);

	return !ps_file_can_stall(file) &&
	       (!(inode->i_sb->s_flags & SB_KERNMOUNT) || has_site_set(session, inode));
}

/*
 * Opens @file again.  A reference to the target's struct file would retain its locks and its write
 * access.
 */
struct file *ps_file_reopen(const struct file *file)
{
	return reopen_file(file, file->f_cred);
}

/* Returns 1 if @path leads to the inode of @file, 0 if to another, or a negative errno. */
static int compare_path(const char *path, const struct file *file)
{
	struct path found;
	int result;

	result = kern_path(path, LOOKUP_FOLLOW, &found);
	if (result)
		return result;
	result = d_real_inode(found.dentry) == d_real_inode(file->f_path.dentry);
	path_put(&found);
	return result;
}

int ps_file_name_record(struct ps_file_name *name, const struct file *file)
{
	char *buffer = kmalloc(PATH_MAX, GFP_KERNEL), *path;
	int err = 0;

	if (!buffer)
		return -ENOMEM;
	name->was_linked = file_inode(file)->i_nlink;
	path = d_path(&file->f_path, buffer, PATH_MAX);
	if (!IS_ERR(path) && compare_path(path, file) > 0) {
		name->path = kstrdup(path, GFP_KERNEL_ACCOUNT);
		err = name->path ? 0 : -ENOMEM;
	}
	kfree(buffer);
	return err;
}

/*
 * Whether a process may have loaded another inode than @probed_inode by @name.  A deleted file
 * counts, since its replacement may have been deleted too.  So does a copy-up on overlayfs.
 */
bool ps_file_is_replaced(const struct ps_file_name *name, const struct file *file,
			 const struct inode *probed_inode)
{
	return d_real_inode(file->f_path.dentry) != probed_inode ||
	       (name->was_linked && !file_inode(file)->i_nlink) ||
	       (name->path && !compare_path(name->path, file));
}

/*
 * Sets *@number to the index of @file in session->files, and adds it if necessary.  Racing threads
 * may add one file twice, which is harmless.
 */
static bool get_file_number(struct ps_session *session, struct file *file, u32 *number)
{
	unsigned long index;
	struct file *known;

	xa_for_each(&session->files, index, known) {
		*number = index;
		if (file_inode(known) == file_inode(file))
			return true;
	}
	if (!ps_file_may_retain(session, file))
		return false;
	file = ps_file_reopen(file);
	if (IS_ERR(file))
		return false;
	if (!xa_alloc(&session->files, number, file, XA_LIMIT(0, PROBESTAT_MAX_FILES - 1),
		      GFP_KERNEL))
		return true;
	fput(file);
	return false;
}

/* Adds the number of @file to the offset in *@key, and drops the reference to @file. */
static bool complete_key(struct ps_session *session, struct file *file, u64 *key)
{
	u32 number;
	bool known = *key == PROBESTAT_CALLER_OFFSET(*key) &&
		     get_file_number(session, file, &number);

	if (known)
		*key |= (u64)number << 48;
	fput(file);
	return known;
}

/*
 * Sets *@generation to a number that changes with the mappings of @thread, which is current.
 * Returns false if the kernel keeps none.
 */
static bool get_mapping_generation(const struct ps_thread *thread, u64 *generation)
{
	u32 sequence = 0;
	bool is_known = ps_mm_get_sequence(current->mm, &sequence);

	*generation = (u64)thread->exec_count << 32 | sequence;
	return is_known;
}

static noinline bool find_caller_key(struct ps_session *session, unsigned long address, u64 *key)
{
	struct file *file = ps_find_code_file(address, key);

	return file && complete_key(session, file, key);
}

/*
 * Sets *@key to the file number and offset of @address in @thread, which is current.  Returns false
 * if it has none.  Only a miss in thread->caller_pages takes mmap_lock.
 */
bool ps_get_caller_key(struct ps_thread *thread, unsigned long address, u64 *key)
{
	unsigned long last_address = address | ~PAGE_MASK;
	struct ps_caller_page *page =
		&thread->caller_pages[hash_long(last_address, PS_CALLER_CACHE_BITS)];
	u64 generation;

	if (!get_mapping_generation(thread, &generation))
		return find_caller_key(thread->session, address, key);
	if (unlikely(page->last_address != last_address || page->generation != generation)) {
		if (!find_caller_key(thread->session, address & PAGE_MASK, key))
			return false;
		*page = (struct ps_caller_page){ last_address, generation, *key };
	}
	*key = page->first_key + offset_in_page(address);
	return true;
}

/* Adds to @stack, which is that of current, the mappings of the files that @session may retain. */
void ps_add_stack_mappings(struct ps_session *session, struct probestat_stack *stack)
{
	struct probestat_mapping *mappings = (void *)stack->data + stack->data_size;
	struct file *files[PROBESTAT_MAX_MAPPINGS];
	unsigned int i, count = 0;

	ps_find_stack_mappings(stack, files);
	for (i = 0; i < stack->nr_mappings; i++)
		if (complete_key(session, files[i], &mappings[i].key))
			mappings[count++] = mappings[i];
	stack->nr_mappings = count;
}

int ps_file_open(struct ps_session *session, u32 number)
{
	struct file *file = xa_load(&session->files, number);
	int fd;

	if (!file)
		return -ENOENT;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	file = reopen_file(file, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

void ps_files_free(struct ps_session *session)
{
	unsigned long index;
	struct file *file;

	xa_for_each(&session->files, index, file)
		fput(file);
	xa_destroy(&session->files);
}
