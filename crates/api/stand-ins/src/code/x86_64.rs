//! Jumps for x86-64. They change no argument, and leave a slot's address in `r11`, which calls do not preserve.

/// `jmp [r11]`
const THROUGH_SLOT: &[u8] = &[0x41, 0xff, 0x23];

/// What a program does first, so that its stack is aligned as at the start of a function: `push rax`.
pub const PROGRAM_START: &[u8] = &[0x50];

/// A jump over `distance` bytes from its own start.
pub fn near_jump(distance: i32) -> Vec<u8> {
    [&[0xe9][..], &distance.wrapping_sub(5).to_le_bytes()].concat()
}

/// A jump through the slot that lies `distance` bytes from its own start.
pub fn jump_through_near_slot(distance: i32) -> Vec<u8> {
    // lea r11, [rip + ...]
    [&[0x4c, 0x8d, 0x1d][..], &distance.wrapping_sub(7).to_le_bytes(), THROUGH_SLOT].concat()
}

pub fn jump_through_slot(address: u64) -> Vec<u8> {
    // movabs r11, ...
    [&[0x49, 0xbb][..], &address.to_le_bytes(), THROUGH_SLOT].concat()
}

/// A jump that gives `function` a fourth argument.
pub fn jump_with_argument(function: u64, argument: u64) -> Vec<u8> {
    // movabs rcx, ...; movabs r11, ...; jmp r11
    [&[0x48, 0xb9][..], &argument.to_le_bytes(), &[0x49, 0xbb], &function.to_le_bytes(), &[0x41, 0xff, 0xe3]].concat()
}
