/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Detection of in-place writes to a probed file.  The uprobe core copies an instruction once, and
 * would execute that copy in place of whatever a later version of the file has at its offset.
 */
#ifndef PROBESTAT_UPROBE_FILE_VERSION_H
#define PROBESTAT_UPROBE_FILE_VERSION_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <linux/xarray.h>

struct file;
struct inode;
struct vm_area_struct;

/**
 * struct ps_file_version - the contents of a file at the time when sites were chosen for it
 * @node: in the list of all versions, whose mutex also guards @users
 * @users: reference count.  Each holder also holds a struct file that pins @inode.
 * @inode: the inode that mappings refer to, which on overlayfs is that of the underlying file
 * @size: the size of @inode when the version was created
 * @checked_ctime: the change time of @inode, in ns, when all of @page_hashes last matched
 * @page_hashes: by page index: the hash of page 0, which has the build ID, and of each page with a
 *	site
 * @last_vma: the VMA for which mmap() last compared a page, or NULL.  Never dereferenced.  The
 *	uprobe core's mutex for @inode serialises those calls.
 * @last_index: the index of that page
 * @changed: the file no longer matches.  Never cleared; at most one version of an inode has it
 *	unset.
 */
struct ps_file_version {
	struct list_head node;
	unsigned int users;
	struct inode *inode;
	loff_t size;
	atomic64_t checked_ctime;
	struct xarray page_hashes;
	const struct vm_area_struct *last_vma;
	pgoff_t last_index;
	bool changed;
};

bool ps_file_version_has_changed(struct ps_file_version *version);
int ps_file_version_check(struct ps_file_version *version, struct file *file, u64 offset);
int ps_file_version_check_mapped(struct ps_file_version *version, struct file *vm_file, u64 offset);
int ps_file_version_check_new_vma(struct ps_file_version *version, struct vm_area_struct *vma,
				  u64 offset);
bool ps_file_version_is_checked(struct ps_file_version *version);
struct ps_file_version *ps_file_version_open(struct file *file);
struct ps_file_version *ps_file_version_get(struct ps_file_version *version);
void ps_file_version_put(struct ps_file_version *version);

#endif
