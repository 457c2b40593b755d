// The programs that several tests show.
export const SIGNS = `int sign(int n) {
    if (n < 0)
        return -1;
    if (n > 0)
        return 1;
    return 0;
}
int odd(int n) {
    if (n > 9 && n < 5)
        return 1;
    return 0;
}
int main(int argc, char **argv) {
    for (int i = 0; i < 5; i++)
        sign(i < 3 ? 7 : 0);
    return odd(0) + (argc > 1 ? *argv[argc] : 0);
}
`;

export const PRICES = `int price(int member, int large) {
    int total = 100;
    if (member)
        total -= 60;
    if (large)
        total -= 60;
    return total;
}
int main(int argc, char **argv) {
    return price(*argv[1] & 1, *argv[1] & 2) < 0;
}
`;

export const CASES =
    'footpath-cc main.c -o prog; for n in 0 1 2 3; do footpath run --label "<b>$n" -- ./prog $n || true; done;';

/** Has a function sign_N for each N, and then sign. */
export const MANY =
    Array.from({ length: 300 }, (_, n) => `int sign_${n}(int n) {\n    return n > ${n} ? 1 : 0;\n}\n`).join("") +
    "int sign(void) { return 0; }\nint main(void) { return sign_7(0); }\n";
