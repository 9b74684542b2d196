/* Encrypts, hashes and signs a file, agrees on keys and stretches a password: FILE STEP[,STEP...] PIECE. */
#include "driver.h"
#include "monocypher.h"

static uint8_t *data, key[32], nonce[24];
static size_t size, piece;

static void seal(void) {
    uint8_t *sealed = allocate(size), *opened = allocate(size), mac[16];
    crypto_aead_ctx writer, reader;
    crypto_aead_init_ietf(&writer, key, nonce);
    crypto_aead_init_ietf(&reader, key, nonce);
    for (size_t at = 0; at < size; at += piece) {
        size_t n = smaller(piece, size - at);
        crypto_aead_write(&writer, sealed + at, mac, nonce, at % sizeof nonce, data + at, n);
        CHECK(crypto_aead_read(&reader, opened + at, mac, nonce, at % sizeof nonce, sealed + at, n) == 0);
    }
    CHECK(memcmp(data, opened, size) == 0);
    crypto_aead_lock(sealed, mac, key, nonce, NULL, 0, data, size);
    print_digest("sealed", sealed, size);
    mac[0] ^= 1;
    CHECK(crypto_aead_unlock(opened, mac, key, nonce, NULL, 0, sealed, size) != 0);
}

static void hash(void) {
    uint8_t out[64];
    crypto_blake2b_ctx blake;
    crypto_poly1305_ctx poly;
    crypto_blake2b_keyed_init(&blake, sizeof out, key, sizeof key);
    crypto_poly1305_init(&poly, key);
    for (size_t at = 0; at < size; at += piece) {
        crypto_blake2b_update(&blake, data + at, smaller(piece, size - at));
        crypto_poly1305_update(&poly, data + at, smaller(piece, size - at));
    }
    crypto_blake2b_final(&blake, out);
    print_digest("blake2b", out, sizeof out);
    crypto_poly1305_final(&poly, out);
    print_digest("poly1305", out, 16);
}

static void sign(void) {
    uint8_t seed[32], secret[64], public[32], signature[64];
    memcpy(seed, key, sizeof seed);
    crypto_eddsa_key_pair(secret, public, seed);
    crypto_eddsa_sign(signature, secret, data, size);
    CHECK(crypto_eddsa_check(signature, public, data, size) == 0);
    print_digest("signature", signature, sizeof signature);
}

static void exchange(void) {
    uint8_t seed[32], secret[32], hidden[32], theirs[32], ours[32], shared[2][32];
    memcpy(seed, key, sizeof seed);
    crypto_elligator_key_pair(hidden, secret, seed);
    crypto_elligator_map(theirs, hidden);
    crypto_x25519_public_key(ours, key);
    crypto_x25519(shared[0], key, theirs);
    crypto_x25519(shared[1], secret, ours);
    CHECK(crypto_verify32(shared[0], shared[1]) == 0);
    print_digest("shared", shared[0], sizeof shared[0]);
}

static void stretch(void) {
    uint8_t out[128];
    crypto_argon2_config config = {.algorithm = piece % 3, .nb_blocks = 128, .nb_passes = 2, .nb_lanes = 1 + piece % 4};
    crypto_argon2_inputs inputs = {data, nonce, smaller(piece, size), 16};
    size_t length = 16 + piece % 100;
    crypto_argon2(out, length, allocate(config.nb_blocks * 1024), config, inputs, crypto_argon2_no_extras);
    print_digest("argon2", out, length);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    data = read_file(argv[1], &size);
    piece = atoi(argv[3]);
    crypto_blake2b(key, sizeof key, data, smaller(size, 1000));
    crypto_blake2b(nonce, sizeof nonce, key, sizeof key);
    if (strstr(argv[2], "seal")) seal();
    if (strstr(argv[2], "hash")) hash();
    if (strstr(argv[2], "sign")) sign();
    if (strstr(argv[2], "exchange")) exchange();
    if (strstr(argv[2], "stretch")) stretch();
    return 0;
}
