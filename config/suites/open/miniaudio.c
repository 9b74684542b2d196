/* Decodes, converts, filters and mixes audio, then writes and rereads a WAV: FILE FORMAT CHANNELS RATE FRAMES SEED. */
#include "driver.h"
#define MINIAUDIO_IMPLEMENTATION
#include "miniaudio.h"

#define OK(call) check((call) == MA_SUCCESS, #call)

static ma_uint32 channels, rate;
static ma_uint64 frames;

static void *decode(const char *path, ma_format format, int start) {
    ma_decoder decoder;
    ma_decoder_config config = ma_decoder_config_init(format, channels, rate);
    void *samples = allocate(frames * ma_get_bytes_per_frame(format, channels));
    OK(ma_decoder_init_file(path, &config, &decoder));
    if (start) OK(ma_decoder_seek_to_pcm_frame(&decoder, start));
    OK(ma_decoder_read_pcm_frames(&decoder, samples, frames, &frames));
    ma_decoder_uninit(&decoder);
    print_digest("decoded", samples, frames * ma_get_bytes_per_frame(format, channels));
    return samples;
}

static void filter(void *samples, ma_format format, int seed) {
    ma_lpf low;
    ma_hpf high;
    ma_peak2 peak;
    ma_lpf_config low_config = ma_lpf_config_init(format, channels, rate, rate / 4, 1 + seed % 4);
    ma_hpf_config high_config = ma_hpf_config_init(format, channels, rate, 100, 1 + seed % 3);
    ma_peak2_config peak_config = ma_peak2_config_init(format, channels, rate, -3, 1, 1000);
    OK(ma_lpf_init(&low_config, NULL, &low));
    OK(ma_hpf_init(&high_config, NULL, &high));
    OK(ma_peak2_init(&peak_config, NULL, &peak));
    OK(ma_lpf_process_pcm_frames(&low, samples, samples, frames));
    OK(ma_hpf_process_pcm_frames(&high, samples, samples, frames));
    OK(ma_peak2_process_pcm_frames(&peak, samples, samples, frames));
}

/* Plays the samples, a tone and noise through the engine, which has no device. */
static float *mix(const void *samples, ma_format format, int seed) {
    ma_engine engine;
    ma_engine_config config = ma_engine_config_init();
    config.noDevice = MA_TRUE;
    config.channels = channels;
    config.sampleRate = rate;
    OK(ma_engine_init(&config, &engine));

    ma_audio_buffer_ref music;
    ma_waveform tone;
    ma_noise noise;
    ma_waveform_config tone_config = ma_waveform_config_init(format, 1, rate, seed % 4, 0.2, 440);
    ma_noise_config noise_config = ma_noise_config_init(format, 1, seed % 3, seed + 1, 0.05);
    OK(ma_audio_buffer_ref_init(format, channels, samples, frames, &music));
    music.sampleRate = rate;
    OK(ma_waveform_init(&tone_config, &tone));
    OK(ma_noise_init(&noise_config, NULL, &noise));

    ma_data_source *sources[] = {&music, &tone, &noise};
    ma_sound sounds[COUNT(sources)];
    for (size_t i = 0; i < COUNT(sources); i++) {
        ma_uint32 flags = random_below(2) ? MA_SOUND_FLAG_NO_SPATIALIZATION : 0;
        OK(ma_sound_init_from_data_source(&engine, sources[i], flags, NULL, &sounds[i]));
        ma_sound_set_position(&sounds[i], random_below(7) - 3.0f, 0, -2);
        ma_sound_set_pan(&sounds[i], random_below(3) * 0.5f - 0.5f);
        ma_sound_set_pitch(&sounds[i], 1 + random_below(3) * 0.25f);
        ma_sound_set_fade_in_pcm_frames(&sounds[i], 0, 1, random_below(frames));
        OK(ma_sound_start(&sounds[i]));
    }
    float *mixed = allocate(frames * channels * sizeof *mixed);
    OK(ma_engine_read_pcm_frames(&engine, mixed, frames, NULL));
    for (size_t i = 0; i < COUNT(sources); i++) ma_sound_uninit(&sounds[i]);
    ma_engine_uninit(&engine);
    return mixed;
}

static void encode(const char *path, const float *mixed, ma_format format, ma_dither_mode dither) {
    void *samples = allocate(frames * ma_get_bytes_per_frame(format, channels));
    ma_convert_pcm_frames_format(samples, format, mixed, ma_format_f32, frames, channels, dither);
    ma_encoder encoder;
    ma_encoder_config config = ma_encoder_config_init(ma_encoding_format_wav, format, channels, rate);
    OK(ma_encoder_init_file(path, &config, &encoder));
    OK(ma_encoder_write_pcm_frames(&encoder, samples, frames, NULL));
    ma_encoder_uninit(&encoder);
}

static ma_format parse_format(const char *name) {
    static const char *names[] = {"u8", "s16", "s24", "s32", "f32"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (!strcmp(name, names[i])) return ma_format_u8 + i;
    return ma_format_unknown;
}

int main(int argc, char **argv) {
    CHECK(argc == 7);
    ma_format format = parse_format(argv[2]);
    CHECK(format != ma_format_unknown);
    channels = atoi(argv[3]);
    rate = atoi(argv[4]);
    frames = atoi(argv[5]);
    int seed = random_state = atoi(argv[6]);
    /* The filters take only these two formats. */
    ma_format working = format == ma_format_s16 ? ma_format_s16 : ma_format_f32;
    void *samples = decode(argv[1], working, seed % 2 ? seed * 200 : 0);
    filter(samples, working, seed);
    encode("mixed.wav", mix(samples, working, seed), format, seed % 3);
    decode("mixed.wav", seed % 2 ? ma_format_s16 : ma_format_s32, 0);
    return 0;
}
