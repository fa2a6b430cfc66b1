// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#include <linux/userfaultfd_k.h>

#include "arch/arch.h"
#include "arch/generic/user_access.h"
#include "compat/files.h"
#include "user_memory.h"

static struct vm_area_struct *find_mapping(unsigned long address)
{
	struct vm_area_struct *vma = find_vma(current->mm, address);

	return vma && vma->vm_start <= address ? vma : NULL;
}

static struct file *get_mapped_file(const struct vm_area_struct *vma, unsigned long address,
				    u64 *offset)
{
	*offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + (address - vma->vm_start);
	return get_file(vma->vm_file);
}

/*
 * Returns a reference to the file that current executes at @address, and sets *@offset.  Returns
 * NULL if that mapping cannot take a uprobe.
 */
struct file *ps_find_code_file(unsigned long address, u64 *offset)
{
	const unsigned long flags = VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB;
	struct vm_area_struct *vma;
	struct file *file = NULL;

	mmap_read_lock(current->mm);
	vma = find_mapping(address);
	if (vma && (vma->vm_flags & flags) == VM_EXEC && vma->vm_file &&
	    d_is_reg(vma->vm_file->f_path.dentry))
		file = get_mapped_file(vma, address, offset);
	mmap_read_unlock(current->mm);
	return file;
}

/* Returns the number of bytes from @address to the end of its mapping; 0 for device memory. */
unsigned long ps_get_mapped_size(unsigned long address)
{
	struct vm_area_struct *vma;
	unsigned long size;

	if (mmap_read_lock_killable(current->mm))
		return 0;
	vma = find_mapping(address);
	size = vma && !(vma->vm_flags & (VM_IO | VM_PFNMAP)) ? vma->vm_end - address : 0;
	mmap_read_unlock(current->mm);
	return size;
}

/* Adds the mapping that @word points into to @stack, if that is new and has the code of a file. */
static void add_code_mapping(struct probestat_stack *stack, struct file **files, unsigned long word)
{
	struct probestat_mapping *mappings = (void *)stack->data + stack->data_size;
	/* Bit 0 selects Thumb. */
	unsigned long address = ps_strip_code_address(word & ~1UL);
	struct vm_area_struct *vma;
	unsigned int i;

	if (address < PAGE_SIZE || address >= TASK_SIZE ||
	    address - stack->data_address < stack->data_size)
		return;
	for (i = 0; i < stack->nr_mappings; i++)
		if (address >= mappings[i].start && address < mappings[i].end)
			return;
	vma = i < PROBESTAT_MAX_MAPPINGS ? find_mapping(address) : NULL;
	if (!vma || !(vma->vm_flags & VM_EXEC) || !vma->vm_file ||
	    !d_is_reg(vma->vm_file->f_path.dentry))
		return;
	mappings[i].start = vma->vm_start;
	mappings[i].end = vma->vm_end;
	files[i] = get_mapped_file(vma, vma->vm_start, &mappings[i].key);
	stack->nr_mappings++;
}

/*
 * Adds to @stack the mappings of current that may have its frames' code, each with a file offset as
 * its key, and stores references to their files in @files.  Following the words of the stack takes
 * a time that does not depend on the number of mappings.
 */
void ps_find_stack_mappings(struct probestat_stack *stack,
			    struct file *files[PROBESTAT_MAX_MAPPINGS])
{
	const unsigned long *words = (const unsigned long *)stack->data;
	size_t i;

	if (mmap_read_lock_killable(current->mm))
		return;
	add_code_mapping(stack, files, stack->ip);
	add_code_mapping(stack, files, stack->start_address);
	add_code_mapping(stack, files, stack->return_address);
	for (i = 0; i < PROBESTAT_STACK_REGS; i++)
		add_code_mapping(stack, files, stack->regs[i]);
	for (i = 0; i < stack->data_size / sizeof(*words); i++)
		add_code_mapping(stack, files, words[i]);
	mmap_read_unlock(current->mm);
}

/* Whether @file is on FUSE, where an unprivileged server can block a read indefinitely. */
bool ps_file_can_stall(const struct file *file)
{
	const char *type = d_real_inode(file->f_path.dentry)->i_sb->s_type->name;

	return !strcmp(type, "fuse") || !strcmp(type, "fuseblk");
}

/* Whether current has a uprobe's breakpoint instruction at @address.  Handles no fault. */
noinline __flatten bool ps_has_breakpoint(unsigned long address)
{
	u64 opcode;

	return ps_user_load(address, sizeof(uprobe_opcode_t), &opcode) &&
	       (__force uprobe_opcode_t)opcode == UPROBE_SWBP_INSN;
}

/*
 * Whether the contents of @vma equal those of its file.  A private mapping that was ever writable
 * has VM_ACCOUNT or VM_NORESERVE.  In any other, only breakpoints have caused private pages.  That
 * case matters: most linkers for Arm put string constants in the same mapping as the code.
 */
static bool matches_file(const struct vm_area_struct *vma)
{
	const struct file *file = vma->vm_file;

	if (!file || !S_ISREG(file_inode(file)->i_mode) || !(file->f_mode & FMODE_READ) ||
	    (file->f_flags & O_DIRECT))
		return false;
	if (!(vma->vm_flags & VM_READ))
		return false;
	return !vma->anon_vma || !(vma->vm_flags & (VM_WRITE | VM_ACCOUNT | VM_NORESERVE));
}

static bool read_from_file(struct file *file, loff_t position, void *to, size_t size)
{
	ssize_t bytes_read = kernel_read(file, to, size, &position);

	/* The last page of a file is padded with zeroes. */
	if (bytes_read > 0 && position == i_size_read(file_inode(file))) {
		memset(to + bytes_read, 0, size - bytes_read);
		bytes_read = size;
	}
	return bytes_read == size;
}

/*
 * Reads from a page that is not present.  STOP waits for all handlers, so this must not wait for
 * another process, such as a FUSE server or a userfaultfd handler.
 */
static bool read_unmapped_page(enum ps_memory memory, void *to, unsigned long address, size_t size)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct file *file = NULL;
	bool readable;
	u64 offset;

	if (mmap_read_lock_killable(mm))
		return false;
	vma = find_mapping(address);
	readable = vma && !(vma->vm_flags & (VM_IO | VM_PFNMAP)) && !userfaultfd_armed(vma) &&
		   !(vma->vm_file && ps_file_can_stall(vma->vm_file));
	if (readable && matches_file(vma))
		file = get_mapped_file(vma, address, &offset);
	else if (readable)
		/* Under mmap_lock, so that the VMA cannot be replaced by one that stalls. */
		readable = memory == PS_MEMORY_USER && !fixup_user_fault(mm, address, 0, NULL);
	mmap_read_unlock(mm);

	if (!file)
		return readable && !ps_copy_from_user_nmi(to, (const void __user *)address, size);
	readable = read_from_file(file, offset, to, size);
	fput(file);
	return readable;
}

/* Reads a kernel address, or a user address of current if its page is present. */
static bool read_atomic(void *to, unsigned long address, size_t size)
{
	if (untagged_addr(address) >= TASK_SIZE || !current->mm)
		return !copy_from_kernel_nofault(to, (const void *)address, size);
	return !ps_copy_from_user_nmi(to, (const void __user *)untagged_addr(address), size);
}

static bool read_in_page(enum ps_memory memory, void *to, unsigned long address, size_t size)
{
	if (memory == PS_MEMORY_KERNEL)
		return read_atomic(to, address, size);
	return !ps_copy_from_user_nmi(to, (const void __user *)address, size) ||
	       read_unmapped_page(memory, to, address, size);
}

static bool read_pages(enum ps_memory memory, char *to, unsigned long address, size_t size,
		       bool is_string)
{
	/* The CPU ignores a pointer's tag, but copy_from_user_nofault() and find_vma() do not. */
	if (memory != PS_MEMORY_KERNEL)
		address = untagged_addr(address);
	while (size) {
		size_t part = min_t(size_t, size, PAGE_SIZE - offset_in_page(address));
		char *end;

		if (!read_in_page(memory, to, address, part))
			return false;
		end = is_string ? memchr(to, 0, part) : NULL;
		if (end) {
			memset(end, 0, to + size - end);
			break;
		}
		to += part;
		address += part;
		size -= part;
	}
	return true;
}

/* Copies @size bytes at @address to @to.  Returns false if they cannot be read. */
bool ps_memory_read(enum ps_memory memory, void *to, unsigned long address, size_t size)
{
	return read_pages(memory, to, address, size, false);
}

/*
 * As ps_memory_read(), but stops at a NUL and zeroes the rest of @to, so that equal strings have
 * equal bytes.
 */
bool ps_memory_read_string(enum ps_memory memory, char *to, unsigned long address, size_t size)
{
	if (read_pages(memory, to, address, size, true))
		return true;
	memset(to, 0, size);
	return false;
}

/*
 * Returns the address at which to probe a return to @address in current: that of the next
 * instruction if PS_REWRITTEN_NOP is at @address, else @address.
 */
noinline unsigned long ps_skip_rewritten_nop(unsigned long address)
{
	const size_t length = sizeof(PS_REWRITTEN_NOP) - 1;
	char code[sizeof(PS_REWRITTEN_NOP)];

	if (length && address && ps_memory_read(PS_MEMORY_USER_NO_FAULT, code, address, length) &&
	    !memcmp(code, PS_REWRITTEN_NOP, length))
		return address + length;
	return address;
}
