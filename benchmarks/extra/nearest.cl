// Finds the nearest centre of each point, as a step of k-means does. Points and centres are rows.
kernel void nearest(int points, int centres, int features, global const float *point, global const float *centre, global int *found) {
    int i = get_global_id(0);
    if (i >= points)
        return;

    float least = INFINITY;
    for (int c = 0; c < centres; c++) {
        float distance = 0.0f;
        for (int f = 0; f < features; f++) {
            float difference = point[i * features + f] - centre[c * features + f];
            distance = fma(difference, difference, distance);
        }
        if (distance < least) {
            least = distance;
            found[i] = c;
        }
    }
}
