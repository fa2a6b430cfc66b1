// SPDX-License-Identifier: GPL-2.0
/*
 * The uprobe core patches every private, read-only mapping of a site's file that the filter
 * accepts, executable or not, and tells the filter only the address space.
 */
#include <linux/mman.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "compat/mm.h"
#include "compat/shadow_stack.h"
#include "debugger.h"
#include "file_version.h"
#include "filter.h"
#include "incomplete.h"
#include "lib/sync.h"
#include "shadow_stack.h"
#include "site.h"
#include "target_mm.h"
#include "task/task_table.h"
#include "types/session.h"
#include "types/site_set.h"

/**
 * struct site_mappings - the VMAs of one address space that the core would patch for a site
 * @file: the vm_file of one of them, or NULL if there is none
 * @has_code: one is executable, and @file is its own
 * @has_data: one is readable, and belongs to no loaded image
 */
struct site_mappings {
	struct file *file;
	bool has_code;
	bool has_data;
};

static bool maps_site(struct vm_area_struct *vma, const struct ps_site *site)
{
	pgoff_t index = site->key.offset >> PAGE_SHIFT;

	return vma->vm_file && file_inode(vma->vm_file) == site->key.inode &&
	       (vma->vm_flags & (VM_MAYEXEC | VM_MAYSHARE | VM_WRITE)) == VM_MAYEXEC &&
	       index - vma->vm_pgoff < vma_pages(vma);
}

/*
 * Adjacent ELF segments can share a page of the file, so a loaded image may also map some code
 * without VM_EXEC.  Nothing reads it there.  A loader maps all segments through one struct file,
 * which tells those VMAs from a reader's.
 */
static struct site_mappings find_mappings(const struct ps_site *site, struct mm_struct *mm)
{
	PS_VMA_ITERATOR(iterator, mm);
	struct site_mappings mappings = {};
	struct vm_area_struct *vma;
	struct file *data_file = NULL;

	while ((vma = ps_vma_next(&iterator))) {
		if (!maps_site(vma, site))
			continue;
		if (vma->vm_flags & VM_EXEC) {
			mappings.file = vma->vm_file;
			mappings.has_code = true;
		} else if (vma->vm_flags & VM_READ) {
			mappings.has_data |= data_file && data_file != vma->vm_file;
			data_file = vma->vm_file;
		}
	}
	mappings.has_data |= data_file && data_file != mappings.file;
	mappings.file = mappings.file ?: data_file;
	return mappings;
}

/* Returns the first VMA of @mm that maps @site with all of @vm_flags, or NULL. */
static struct vm_area_struct *find_site_vma(const struct ps_site *site, struct mm_struct *mm,
					    unsigned long vm_flags)
{
	PS_VMA_ITERATOR(iterator, mm);
	struct vm_area_struct *vma;

	while ((vma = ps_vma_next(&iterator)))
		if (maps_site(vma, site) && (vma->vm_flags & vm_flags) == vm_flags)
			return vma;
	return NULL;
}

/* As find_site_vma(), if current maps @site within the @length bytes at @start. */
static struct vm_area_struct *find_site_vma_in_range(const struct ps_site *site,
						     unsigned long start, unsigned long length,
						     unsigned long vm_flags)
{
	unsigned long end = start + PAGE_ALIGN(length), next, address;
	struct vm_area_struct *vma;

	for (next = start; next < end; next = vma->vm_end) {
		vma = find_vma(current->mm, next);
		if (!vma)
			break;
		address = vma->vm_start + site->key.offset - (vma->vm_pgoff << PAGE_SHIFT);
		if (maps_site(vma, site) && (vma->vm_flags & vm_flags) == vm_flags &&
		    address >= start && address < end)
			return vma;
	}
	return NULL;
}

/*
 * If the system call at @regs makes @site executable, returns that VMA.  mprotect() calls the
 * filter only if it splits or merges a VMA, and does so before it changes the flags.
 */
static struct vm_area_struct *find_new_code(const struct ps_site *site, struct pt_regs *regs)
{
	unsigned long arguments[6];

	if (!ps_is_native_mmap(regs) && !ps_is_native_mprotect(regs))
		return NULL;
	syscall_get_arguments(current, regs, arguments);
	if ((arguments[2] & (PROT_EXEC | PROT_WRITE)) != PROT_EXEC)
		return NULL;
	if (ps_is_native_mprotect(regs))
		return find_site_vma_in_range(site, arguments[0], arguments[1], 0);
	if (arguments[3] & MAP_FIXED)
		return find_site_vma_in_range(site, arguments[0], arguments[1], VM_EXEC);
	/* A new mapping is usually among the lowest VMAs. */
	return find_site_vma(site, current->mm, VM_EXEC);
}

/* Whether @mm maps the files of @site across START, for the core to check the instruction. */
static bool is_trial_mm(struct ps_site *site, struct mm_struct *mm)
{
	unsigned long sessions = READ_ONCE(site->sessions);
	struct ps_session_site *session_site;
	unsigned int slot;

	ps_for_each_slot(slot, sessions) {
		session_site = srcu_dereference(site->session_sites[slot], &ps_srcu);
		if (session_site && !session_site->return_site_id &&
		    READ_ONCE(session_site->session->control.trial_mm) == mm)
			return true;
	}
	return false;
}

/* Returns a bit for each session that has @site and has a target in @mm. */
static unsigned long find_sessions(struct ps_site *site, struct mm_struct *mm)
{
	unsigned long sessions = ps_site_get_armed_sessions(site);
	struct ps_session_site *session_site;
	unsigned int slot;

	ps_for_each_slot(slot, sessions) {
		session_site = srcu_dereference(site->session_sites[slot], &ps_srcu);
		if (!session_site || !ps_mm_needs_breakpoint(mm, session_site->session,
							     session_site->return_site_id))
			__clear_bit(slot, &sessions);
	}
	return sessions;
}

/* Records that a target of each of @sessions executes @site, and any @incomplete_flags. */
static void mark_mapped(struct ps_site *site, unsigned long sessions, u32 incomplete_flags)
{
	struct ps_session_site *session_site;
	unsigned int slot;

	ps_for_each_slot(slot, sessions) {
		session_site = srcu_dereference(site->session_sites[slot], &ps_srcu);
		if (!session_site)
			continue;
		WRITE_ONCE(session_site->mapped, true);
		if (incomplete_flags)
			ps_session_site_mark_incomplete(session_site, incomplete_flags);
	}
}

/* Records that a target of each of @sessions is about to write the breakpoint of @site. */
static void count_insertion(struct ps_site *site, unsigned long sessions)
{
	struct ps_session_site *session_site;
	unsigned int slot;

	ps_for_each_slot(slot, sessions) {
		session_site = srcu_dereference(site->session_sites[slot], &ps_srcu);
		if (session_site)
			atomic_long_inc(&session_site->session->insertions);
	}
}

/* Whether any session needs the breakpoint of @site in @mm, which executes that instruction. */
bool ps_site_is_needed(struct ps_site *site, struct mm_struct *mm)
{
	int idx = srcu_read_lock(&ps_srcu);
	unsigned long sessions = find_sessions(site, mm);
	bool is_needed = sessions || is_trial_mm(site, mm);

	mark_mapped(site, sessions, 0);
	srcu_read_unlock(&ps_srcu, idx);
	return is_needed;
}

/* Sets @incomplete_flags for the sessions that need @site in current.  The caller holds ps_srcu. */
void ps_site_mark_excluded(struct ps_site *site, u32 incomplete_flags)
{
	mark_mapped(site, find_sessions(site, current->mm), incomplete_flags);
}

/* Whether a session that has @site armed has a target in @mm, which need not execute it. */
bool ps_site_has_target(struct ps_site *site, struct mm_struct *mm)
{
	int idx = srcu_read_lock(&ps_srcu);
	bool has_target = find_sessions(site, mm) || is_trial_mm(site, mm);

	srcu_read_unlock(&ps_srcu, idx);
	return has_target;
}

/* After a handler, the core calls the filter without mmap_lock, before it removes a breakpoint. */
static bool is_after_handler(struct mm_struct *mm)
{
	return mm == current->mm && !ps_is_in_syscall(task_pt_regs(current));
}

/* Whether the tracer of @mm rules out breakpoints for all of @sessions. */
static bool is_excluded_by_tracer(struct mm_struct *mm, unsigned long sessions)
{
	enum ps_tracer tracer = ps_mm_get_tracer(mm);

	return tracer == PS_TRACER_DEBUGGER ||
	       (tracer == PS_TRACER_SEIZED && !(sessions & ~READ_ONCE(ps_system_wide_sessions)));
}

/*
 * Returns the vm_file of a VMA of @mm that needs the breakpoint of @site for a target, or NULL.
 * @new_code is that of find_new_code()'s VMA, or NULL.  The caller holds ps_srcu and mmap_lock.
 */
static struct file *accept_for_targets(struct ps_site *site, struct mm_struct *mm,
				       struct file *new_code, bool is_trial)
{
	struct site_mappings mappings = { .file = new_code, .has_code = true };
	unsigned long sessions = find_sessions(site, mm);
	bool is_current = mm == current->mm;
	u32 incomplete_flags = 0;

	if (!sessions)
		return NULL;
	/* The core patches only the VMA with the new code, so the others do not matter. */
	if (!new_code)
		mappings = find_mappings(site, mm);
	if (!mappings.has_code)
		return NULL;

	if (!is_trial && mappings.has_data) {
		/* Otherwise current splits or merges a VMA, which keeps its breakpoints. */
		if (is_current)
			return NULL;
		incomplete_flags = PROBESTAT_STATUS_MAPPED_AS_DATA;
	} else if (!is_trial && is_excluded_by_tracer(mm, sessions)) {
		incomplete_flags = PROBESTAT_STATUS_PTRACED;
	} else if (!is_trial && site->insn.is_call && ps_mm_has_shadow_stack(mm)) {
		incomplete_flags = PROBESTAT_STATUS_SHADOW_STACK;
	}
	mark_mapped(site, sessions, incomplete_flags);
	if (is_current && !incomplete_flags)
		count_insertion(site, sessions);
	return incomplete_flags ? NULL : mappings.file;
}

/* START has just compared each page, and no target executes this mapping. */
static bool accepts_trial(struct ps_site *site, struct mm_struct *mm)
{
	struct vm_area_struct *vma;

	if (ps_file_version_is_checked(site->version))
		return true;
	vma = find_site_vma(site, mm, 0);
	return vma && !ps_file_version_check_mapped(site->version, vma->vm_file, site->key.offset);
}

bool ps_filter_accepts(struct ps_site *site, struct mm_struct *mm)
{
	struct pt_regs *regs = task_pt_regs(current);
	bool is_mmap = mm == current->mm && ps_is_native_mmap(regs), is_trial;
	struct vm_area_struct *new_code;
	struct file *vm_file;
	int idx;

	if (is_after_handler(mm))
		return !ps_is_unsafe_call(site) && ps_site_is_needed(site, mm);
	new_code = mm == current->mm ? find_new_code(site, regs) : NULL;
	/* Then it maps data, or splits or merges a VMA, which keeps its breakpoints. */
	if (is_mmap && !new_code)
		return false;

	idx = srcu_read_lock(&ps_srcu);
	is_trial = is_trial_mm(site, mm);
	vm_file = accept_for_targets(site, mm, new_code ? new_code->vm_file : NULL, is_trial);
	srcu_read_unlock(&ps_srcu, idx);

	/* Outside ps_srcu, since a read of the file can stall. */
	if (!vm_file)
		return is_trial && accepts_trial(site, mm);
	if (is_mmap)
		return !ps_file_version_check_new_vma(site->version, new_code, site->key.offset);
	return !ps_file_version_check_mapped(site->version, vm_file, site->key.offset);
}
