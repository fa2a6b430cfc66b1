# SPDX-License-Identifier: GPL-2.0
"""Records gdb's values at random function entries and instructions, when each first runs.

Run it as `gdb -batch -x gdb-values.py PROGRAM`, with SAMPLE and SEED in the environment.  It draws
from the addresses in ./entries and ./instructions.  For SAMPLE of each, it writes "ADDRESS
EXPRESSION VALUE" lines in probestat's notation to entries.expected and instructions.expected.
"""
import contextlib
import os
import random
import struct

import gdb

SAMPLE = int(os.environ['SAMPLE'])
MAX_VARIABLES = 16
MAX_DEPTH = 5
RECORDS = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION)
REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
SCALARS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM,
           gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_FLT)


def list_members(value):
    """Yields (name, value) for the data members of a record, its bases and its anonymous unions."""
    for field in value.type.strip_typedefs().fields():
        if not hasattr(field, 'bitpos'):
            continue
        if field.is_base_class or not field.name:
            yield from list_members(value[field])
        elif field.name.isidentifier():
            yield field.name, value[field]


def is_synthetic(value):
    """gdb also says this of a member after the last piece of a location, which clang omits."""
    return '<synthetic pointer>' in value.format_string(symbols=False, max_elements=1)


def get_target(pointer):
    """Follows a pointer or reference.  gdb aborts on a synthetic one that is not GCC's."""
    if is_synthetic(pointer) and 'GNU' not in gdb.newest_frame().find_sal().symtab.producer:
        raise gdb.error('no value')
    return pointer.referenced_value()


def list_scalars(text, value, depth, follows_pointer):
    """Yields (expression, value) for the scalars in value, and behind it if follows_pointer."""
    try:
        if value.type.strip_typedefs().code in REFERENCES:
            value, follows_pointer = get_target(value), False
        value_type = value.type.strip_typedefs()
        if value_type.code in SCALARS:
            yield text, value
        if value_type.code == gdb.TYPE_CODE_PTR and follows_pointer:
            yield from list_scalars(f'{text}[0]', get_target(value), depth + 1, False)
        elif value_type.code in RECORDS and depth < MAX_DEPTH:
            members = list(list_members(value))
            names = [name for name, _ in members]
            for name, member in members:
                if names.count(name) == 1:
                    yield from list_scalars(f'{text}.{name}', member, depth + 1, follows_pointer)
    except gdb.error:
        return


def format_scalar(text, value):
    """Returns "EXPRESSION VALUE".  Raises gdb.error if gdb has no value."""
    value_type = value.type.strip_typedefs()
    if value.is_optimized_out or is_synthetic(value):
        raise gdb.error('no value')
    if value_type.code == gdb.TYPE_CODE_PTR:
        return f'{text} {int(value):#x}'
    if value_type.code == gdb.TYPE_CODE_FLT:
        bits = struct.pack('<f' if value_type.sizeof == 4 else '<d', float(value))
        return f'{text}:x{8 * len(bits)} {int.from_bytes(bits, "little"):#x}'
    if value_type.code == gdb.TYPE_CODE_BOOL:
        return f'{text} {"true" if int(value) else "false"}'
    if value_type.code == gdb.TYPE_CODE_ENUM:
        names = {field.enumval: field.name.split('::')[-1] for field in value_type.fields()}
        return f'{text} {names.get(int(value), int(value))}'
    return f'{text} {int(value)}'


def list_variables(block):
    """Returns the variables from block out to its function, without those that others hide."""
    visible = {}
    while True:
        symbols = [symbol for symbol in block if symbol.is_argument or symbol.is_variable]
        names = [symbol.name for symbol in symbols]
        for symbol in symbols:
            # The elements of a parameter pack have one name.
            is_unique = names.count(symbol.name) == 1 and symbol.name.isidentifier()
            visible.setdefault(symbol.name, symbol if is_unique else None)
        if block.function:
            return [symbol for symbol in visible.values() if symbol is not None]
        block = block.superblock


def read_variables(frame, symbols):
    """Returns the results of format_scalar() for symbols, with the shortest paths first."""
    lines = []
    for symbol in symbols:
        with contextlib.suppress(gdb.error):
            for text, value in list_scalars(symbol.name, symbol.value(frame), 0, True):
                with contextlib.suppress(gdb.error):
                    lines.append(format_scalar(text, value))
    lines.sort(key=lambda line: line.count('.') + line.count('['))
    return lines[:MAX_VARIABLES]


def read_values(is_entry):
    """Reads the parameters at a function's entry, or else the variables of the innermost scope."""
    frame = gdb.newest_frame()
    block = gdb.block_for_pc(frame.pc())
    if not is_entry:
        return read_variables(frame, list_variables(block))
    # The first instruction can be that of an inlined function.
    while not block.superblock.is_static:
        block = block.superblock
    return read_variables(frame, [symbol for symbol in list_variables(block) if symbol.is_argument])


def read_addresses(path):
    with open(path) as file:
        return {int(line, 16) for line in file}


def write_sample(path, addresses, values):
    candidates = sorted(address for address in addresses if values.get(address))
    random.shuffle(candidates)
    with open(path, 'w') as file:
        for address in candidates[:SAMPLE]:
            for line in values[address]:
                print(f'{address:#x} {line}', file=file)


def main():
    random.seed(int(os.environ['SEED']))
    entries = read_addresses('entries')
    instructions = random.sample(sorted(read_addresses('instructions') - entries), 5 * SAMPLE)
    gdb.execute('set breakpoint always-inserted on')
    gdb.execute('set suppress-cli-notifications on')
    breakpoints = {address: gdb.Breakpoint(f'*{address:#x}', internal=True)
                   for address in [*entries, *instructions]}
    values = {}
    gdb.execute('run')
    while gdb.selected_inferior().pid:
        address = gdb.newest_frame().pc()
        breakpoints.pop(address).delete()
        values[address] = read_values(address in entries)
        gdb.execute('continue')
    write_sample('entries.expected', entries, values)
    write_sample('instructions.expected', instructions, values)


main()
