// SPDX-License-Identifier: GPL-2.0
/*
 * Each binary has one Dwfl, at its link-time addresses.  So libdwfl unwinds a frame at a time, as
 * if it were the first, and no Dwfl is needed for each layout of each process.
 */
#include "host/arch/arch.h"
#include "host/elf/debug_file.h"
#include "host/elf/unwind.h"
#include "host/resolve/cfi_unwind.h"
#include "host/resolve/files.h"

/* libdwfl needs an id for the process and its thread. */
#define DUMMY_ID 1

/* What the CFI says about one instruction. */
struct cfi_entry {
	struct cfi_key {
		u64 fd;
		u64 offset;
	} key;
	struct binary *binary; /* NULL if there is no CFI */
	u64 address;
	bool is_outermost;
	bool is_signal_frame;
};

/* One call of dwfl_getthread_frames(). */
struct cfi_step {
	struct unwind_state *state;
	const struct arch *arch;
	u64 address;
	unsigned int frame_count;
	bool has_caller;
};

static TABLE(struct cfi_entry) cfi_entries;
static struct cfi_step current_step;

static pid_t get_next_thread(Dwfl *, void *, void **thread)
{
	bool is_first = !*thread;

	*thread = &current_step;
	return is_first ? DUMMY_ID : 0;
}

static bool read_memory(Dwfl *, Dwarf_Addr address, Dwarf_Word *result, void *)
{
	u64 value;

	if (!stack_read_word(current_step.state->stack, address, &value))
		return false;
	*result = value;
	return true;
}

static bool set_initial_registers(Dwfl_Thread *thread, void *context)
{
	const struct cfi_step *step = context;
	Dwarf_Word regs[PROBESTAT_STACK_REGS];
	unsigned int count = step->arch->nr_regs;

	for (size_t i = 0; i < ARRAY_SIZE(regs); i++)
		regs[i] = step->state->regs[i];
	/* The CFI of a PLT reads the return address column as the instruction pointer. */
	if (step->arch->call_pushes_return_address)
		regs[count++] = step->address;
	dwfl_thread_state_register_pc(thread, step->address);
	return dwfl_thread_state_registers(thread, 0, count, regs);
}

static int read_caller_frame(Dwfl_Frame *frame, void *context)
{
	struct cfi_step *step = context;
	Dwarf_Word value;

	if (!step->frame_count++)
		return DWARF_CB_OK;
	step->has_caller = dwfl_frame_pc(frame, &value, NULL);
	if (step->has_caller)
		step->state->ip = value;
	/* In an epilogue, the slot of a register that is already restored is below the copy. */
	for (unsigned int i = 0; i < step->arch->nr_regs; i++)
		if (!dwfl_frame_reg(frame, i, &value))
			step->state->regs[i] = value;
	return DWARF_CB_ABORT;
}

static bool attach_state(struct binary *binary)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = get_next_thread,
		.memory_read = read_memory,
		.set_initial_registers = set_initial_registers,
	};

	binary_get_module(binary);
	return dwfl_pid(binary->dwfl) == DUMMY_ID ||
	       dwfl_attach_state(binary->dwfl, binary->elf, DUMMY_ID, &callbacks, NULL);
}

static void fill_entry(void *context)
{
	struct cfi_entry *entry = context;
	struct binary *binary = get_binary_by_fd(entry->key.fd);
	__autofree Dwarf_Frame *frame = NULL;
	Dwarf_Op buffer[3], *ops;
	size_t op_count;
	int column;

	if (!binary || !arch_find(binary->machine) || binary->address_size != sizeof(long) ||
	    binary_is_modified(binary) ||
	    !binary_offset_to_address(binary, entry->key.offset, &entry->address))
		return;
	frame = binary_get_cfi_frame(binary, entry->address);
	if (!frame || !attach_state(binary))
		return;
	column = dwarf_frame_info(frame, NULL, NULL, &entry->is_signal_frame);
	if (column < 0 || dwarf_frame_register(frame, column, buffer, &ops, &op_count))
		return;
	/* That is how libdw reports the rule "undefined". */
	entry->is_outermost = !op_count && ops;
	entry->binary = binary;
}

static const struct cfi_entry *get_entry(const struct code_location *location)
{
	struct cfi_key key = { location->fd, location->offset };
	struct cfi_entry *entry = table_find(&cfi_entries, key);

	if (entry)
		return entry;
	entry = table_get(&cfi_entries, key);
	/* A damaged file must not abort the report. */
	try_call(fill_entry, entry);
	return entry;
}

enum unwind_result cfi_unwind_frame(struct unwind_state *state,
				    const struct code_location *location)
{
	const struct cfi_entry *entry = get_entry(location);

	if (!entry->binary)
		return UNWIND_NO_CFI;
	if (entry->is_outermost)
		return UNWIND_OUTERMOST;
	current_step = (struct cfi_step){ .state = state,
					  .arch = arch_find(entry->binary->machine),
					  .address = entry->address };
	dwfl_getthread_frames(entry->binary->dwfl, DUMMY_ID, read_caller_frame, &current_step);
	state->is_return_address = !entry->is_signal_frame;
	return current_step.has_caller ? UNWIND_STEPPED : UNWIND_TRUNCATED;
}
