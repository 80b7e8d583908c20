# shellcheck shell=bash
# Inputs for the programs that are recorded and measured. Each function prints one.

# c_source FUNCTIONS
c_source() {
    echo 'struct node { struct node *next; long key; double weight[8]; };'
    for ((i = 1; i <= $1; i++)); do
        echo "double walk$i(struct node *n, long limit) { double sum = $i; for (; n; n = n->next) {
            switch (n->key % $((i % 7 + 3))) { case 0: sum += n->weight[$((i % 8))]; break;
            case 1: for (int k = 0; k < $((i % 6 + 2)); k++) sum *= n->weight[k] + k; break;
            default: if (n->key > limit * $i) return -sum; } } return sum; }"
    done
}

# words LINES: text whose words have a skewed frequency
words() {
    awk -v lines="$1" 'BEGIN { x = 1; for (i = 0; i < lines; i++) { line = ""
        for (j = 0; j < 4 + i % 9; j++) {
            x = x * 16807 % 2147483647; n = int(20000 ^ (x / 2147483647))
            line = line substr("abcdefghijklmnopqrstuvwxyz", n % 17 + 1, n % 9 + 1) n " " }
        print line } }'
}
