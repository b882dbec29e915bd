// The edit distance between two strings of LENGTH letters for each group, one anti-diagonal at a time.
#define LENGTH 128

kernel void alignment(global const uchar *first, global const uchar *second, global int *distances) {
    local int diagonals[3][LENGTH + 1];
    int row = get_local_id(0) + 1, base = get_group_id(0) * LENGTH;
    uchar letter = first[base + row - 1];
    if (row == 1) {
        diagonals[0][0] = 0;
        diagonals[1][0] = diagonals[1][1] = 1;
    }

    for (int sum = 2; sum <= 2 * LENGTH; sum++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *now = diagonals[sum % 3], *last = diagonals[(sum - 1) % 3], *before = diagonals[(sum - 2) % 3];
        int column = sum - row;
        if (row == 1)
            now[0] = sum;
        if (column == 0)
            now[row] = sum;
        else if (column > 0 && column <= LENGTH)
            now[row] = min(min(last[row], last[row - 1]) + 1, before[row - 1] + (letter != second[base + column - 1]));
    }
    if (row == LENGTH)
        distances[get_group_id(0)] = diagonals[2 * LENGTH % 3][LENGTH];
}
