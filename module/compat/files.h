/* SPDX-License-Identifier: GPL-2.0 */
/* One interface to inodes and their page cache, for all supported kernels. */
#ifndef PROBESTAT_COMPAT_FILES_H
#define PROBESTAT_COMPAT_FILES_H

#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/shmem_fs.h>

/* This is MODULE_IMPORT_NS(), which takes a string only from Linux 6.13. */
#ifdef PS_KERNEL_READ_NAMESPACE
MODULE_INFO(import_ns, PS_KERNEL_READ_NAMESPACE);
#endif

/* Returns the change time of @inode in ns.  inode_get_ctime() was added in Linux 6.6. */
static inline s64 ps_get_ctime_ns(const struct inode *inode)
{
#ifdef PS_HAS_INODE_GET_CTIME
	struct timespec64 ctime = inode_get_ctime(inode);
#else
	struct timespec64 ctime = inode->i_ctime;
#endif

	return timespec64_to_ns(&ctime);
}

/*
 * Reads a page as the uprobe core does, from a file that uprobe_register() has accepted: one
 * without ->read_folio, which was ->readpage before 5.19, is in shmem.
 */
static inline struct page *ps_read_file_page(struct file *file, pgoff_t index)
{
	struct address_space *mapping = file_inode(file)->i_mapping;

#ifdef PS_HAS_READ_FOLIO
	if (mapping->a_ops->read_folio)
#else
	if (mapping->a_ops->readpage)
#endif
		return read_mapping_page(mapping, index, file);
	return shmem_read_mapping_page(mapping, index);
}

/* kmap_local_page() came in 5.11.  The caller must not sleep while the page is mapped. */
#ifdef PS_HAS_KMAP_LOCAL
#define ps_map_page kmap_local_page
#define ps_unmap_page kunmap_local
#else
#define ps_map_page kmap_atomic
#define ps_unmap_page kunmap_atomic
#endif

#endif
