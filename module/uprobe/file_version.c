// SPDX-License-Identifier: GPL-2.0
/*
 * Timestamps alone cannot tell whether contents changed: chmod(), link() and rename() update the
 * change time, and "cp -p" restores the modification time.  So a new change time only triggers a
 * comparison of page hashes.
 */
#include <linux/fs.h>
#include <linux/mm_types.h>
#include <linux/pagemap.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "compat/files.h"
#include "file_version.h"
#include "site.h"

static DEFINE_MUTEX(versions_lock);
static LIST_HEAD(versions);

/* Returns the hash of page @index of @file, or a negative errno. */
typedef int page_hasher(struct file *file, pgoff_t index);

/* 31 bits fit in an xarray value on every architecture. */
static int hash_page_data(const void *data)
{
	return full_name_hash(NULL, data, PAGE_SIZE) & INT_MAX;
}

static int hash_page_by_read(struct file *file, pgoff_t index)
{
	void *data = kzalloc(PAGE_SIZE, GFP_KERNEL);
	loff_t position = (loff_t)index << PAGE_SHIFT;
	int result;

	if (!data)
		return -ENOMEM;
	result = kernel_read(file, data, PAGE_SIZE, &position);
	if (result >= 0)
		result = hash_page_data(data);
	kfree(data);
	return result;
}

/* kernel_read() may take i_rwsem, which must not nest in mmap_lock. */
static int hash_cached_page(struct file *vm_file, pgoff_t index)
{
	struct page *page = ps_read_file_page(vm_file, index);
	void *data;
	int hash;

	if (IS_ERR(page))
		return PTR_ERR(page);
	data = ps_map_page(page);
	hash = hash_page_data(data);
	ps_unmap_page(data);
	put_page(page);
	return hash;
}

static void mark_changed(struct ps_file_version *version)
{
	WRITE_ONCE(version->changed, true);
	ps_sites_queue_eviction();
}

/* Whether @version is known to be outdated.  Reads no page, and does not sleep. */
bool ps_file_version_has_changed(struct ps_file_version *version)
{
	if (!READ_ONCE(version->changed) && i_size_read(version->inode) != version->size)
		mark_changed(version);
	return READ_ONCE(version->changed);
}

/* Compares page @index with its recorded hash, or records the hash if there is none. */
static int check_page(struct ps_file_version *version, struct file *file, pgoff_t index,
		      page_hasher *hash_page)
{
	int hash = hash_page(file, index);
	void *recorded;

	if (hash < 0)
		return hash;
	recorded = xa_load(&version->page_hashes, index);
	if (!recorded)
		recorded = xa_cmpxchg(&version->page_hashes, index, NULL, xa_mk_value(hash),
				      GFP_KERNEL);
	if (!recorded || xa_is_err(recorded))
		return xa_err(recorded);
	if (recorded == xa_mk_value(hash))
		return 0;
	mark_changed(version);
	return -ESTALE;
}

static int check_recorded_pages(struct ps_file_version *version, struct file *file,
				page_hasher *hash_page)
{
	s64 ctime = ps_get_ctime_ns(version->inode);
	unsigned long index;
	void *entry;
	int err;

	if (ctime == atomic64_read(&version->checked_ctime))
		return 0;
	xa_for_each(&version->page_hashes, index, entry) {
		err = check_page(version, file, index, hash_page);
		if (err)
			return err;
		cond_resched();
	}
	atomic64_set(&version->checked_ctime, ctime);
	return 0;
}

/*
 * The page at @offset is compared whatever the change time is: a write updates that before it
 * copies the data, and one through a shared mapping may not update it at all.
 */
static int check_version(struct ps_file_version *version, struct file *file, u64 offset,
			 page_hasher *hash_page)
{
	if (ps_file_version_has_changed(version))
		return -ESTALE;
	return check_recorded_pages(version, file, hash_page) ?:
		       check_page(version, file, offset >> PAGE_SHIFT, hash_page);
}

/*
 * Returns 0 if @file still has the contents of @version, -ESTALE if not, or the error of a read.
 * Later checks include the page at @offset.  Reads with the credentials of current.
 */
int ps_file_version_check(struct ps_file_version *version, struct file *file, u64 offset)
{
	return check_version(version, file, offset, hash_page_by_read);
}

/* As ps_file_version_check(), under mmap_lock.  @vm_file is that of a VMA that maps the inode. */
int ps_file_version_check_mapped(struct ps_file_version *version, struct file *vm_file, u64 offset)
{
	return check_version(version, vm_file, offset, hash_cached_page);
}

/* Whether the file has the size and the change time with which all of its pages last matched. */
bool ps_file_version_is_checked(struct ps_file_version *version)
{
	return !ps_file_version_has_changed(version) &&
	       ps_get_ctime_ns(version->inode) == atomic64_read(&version->checked_ctime);
}

/*
 * As ps_file_version_check_mapped(), for the @vma that mmap() is creating.  That has no anon_vma
 * until its first breakpoint, and further ones in a page go into its private copy.
 */
int ps_file_version_check_new_vma(struct ps_file_version *version, struct vm_area_struct *vma,
				  u64 offset)
{
	int err;

	if (vma->anon_vma && version->last_vma == vma &&
	    version->last_index == offset >> PAGE_SHIFT && ps_file_version_is_checked(version))
		return 0;
	err = ps_file_version_check_mapped(version, vma->vm_file, offset);
	version->last_vma = err ? NULL : vma;
	version->last_index = offset >> PAGE_SHIFT;
	return err;
}

static struct ps_file_version *find_or_create_version(struct inode *inode)
{
	struct ps_file_version *version;

	list_for_each_entry(version, &versions, node)
		if (version->inode == inode && !ps_file_version_has_changed(version))
			return version;

	version = kzalloc(sizeof(*version), GFP_KERNEL);
	if (!version)
		return NULL;
	version->inode = inode;
	version->size = i_size_read(inode);
	xa_init(&version->page_hashes);
	list_add(&version->node, &versions);
	return version;
}

/* Returns the latest version of @file, which a check may yet find outdated, or NULL. */
struct ps_file_version *ps_file_version_open(struct file *file)
{
	struct inode *inode = d_real_inode(file->f_path.dentry);
	struct ps_file_version *version;

	mutex_lock(&versions_lock);
	version = find_or_create_version(inode);
	if (version)
		version->users++;
	mutex_unlock(&versions_lock);
	return version;
}

struct ps_file_version *ps_file_version_get(struct ps_file_version *version)
{
	mutex_lock(&versions_lock);
	version->users++;
	mutex_unlock(&versions_lock);
	return version;
}

/* @version may be NULL. */
void ps_file_version_put(struct ps_file_version *version)
{
	mutex_lock(&versions_lock);
	if (version && !--version->users) {
		list_del(&version->node);
		xa_destroy(&version->page_hashes);
		kfree(version);
	}
	mutex_unlock(&versions_lock);
}
