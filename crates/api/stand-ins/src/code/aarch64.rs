//! Jumps for 64-bit ARM. They change no argument, and leave a slot's address in `x16`, which calls do not preserve.

/// `ldr x17, [x16]; br x17`
const THROUGH_SLOT: [u32; 2] = [0xf940_0211, 0xd61f_0220];

/// What a program does first. Its stack is already aligned as at the start of a function.
pub const PROGRAM_START: &[u8] = &[];

fn assemble(instructions: &[u32], literals: &[u64]) -> Vec<u8> {
    let instructions = instructions.iter().flat_map(|it| it.to_le_bytes());
    instructions.chain(literals.iter().flat_map(|it| it.to_le_bytes())).collect()
}

/// A jump over `distance` bytes from its own start.
pub fn near_jump(distance: i32) -> Vec<u8> {
    assemble(&[0x1400_0000 | (distance >> 2) as u32 & 0x3ff_ffff], &[])
}

/// A jump through the slot that lies `distance` bytes from its own start, which is less than 1 MiB.
pub fn jump_through_near_slot(distance: i32) -> Vec<u8> {
    // adr x16, ...
    assemble(&[0x1000_0010 | ((distance >> 2) as u32 & 0x7_ffff) << 5, THROUGH_SLOT[0], THROUGH_SLOT[1]], &[])
}

pub fn jump_through_slot(address: u64) -> Vec<u8> {
    // ldr x16, .+12
    assemble(&[0x5800_0070, THROUGH_SLOT[0], THROUGH_SLOT[1]], &[address])
}

/// A jump that gives `function` a fourth argument.
pub fn jump_with_argument(function: u64, argument: u64) -> Vec<u8> {
    // ldr x3, .+12; ldr x16, .+16; br x16
    assemble(&[0x5800_0063, 0x5800_0090, 0xd61f_0200], &[argument, function])
}
