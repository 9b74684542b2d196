/* Parses a stream of Redis replies from memory: SEED REPLIES REPEATS. */
#include "hiredis.h"
#include "text.h"

static void say_reply(int depth) {
    int kind = random_below(depth ? 8 : 6), number = random_below(100000);
    if (kind < 3) say("$%d\r\n%*s\r\n", number % 40, number % 40, "");
    else if (kind < 5) say(":%d\r\n", number);
    else if (kind < 6) say(number % 4 ? "+OK\r\n" : "$-1\r\n");
    else say("*%d\r\n", number % 12);
    for (int left = kind < 6 ? 0 : number % 12; left > 0; left--) say_reply(depth - 1);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    random_state = atoi(argv[1]);
    for (int left = atoi(argv[2]); left > 0; left--) say_reply(2);
    unsigned long long digest = 0;
    redisReader *reader = redisReaderCreate();
    for (int left = atoi(argv[3]); left > 0; left--) {
        for (size_t at = 0; at < text_size; at += 1460) {
            CHECK(redisReaderFeed(reader, text + at, smaller(1460, text_size - at)) == REDIS_OK);
            redisReply *reply;
            while (CHECK(redisReaderGetReply(reader, (void **)&reply) == REDIS_OK), reply) {
                digest = digest * 31 + reply->integer + reply->len + reply->elements;
                freeReplyObject(reply);
            }
        }
    }
    printf("%llx\n", digest);
    return 0;
}
