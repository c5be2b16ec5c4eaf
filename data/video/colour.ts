import { z } from 'zod';

// Models and JPEG readers ignore a video's colour tags, so HDR and wide-gamut footage must be converted for them.
// This uses only filters that every ffmpeg has: some builds lack zscale, which is the usual way.

export const colourSchema = z.object({
  hdr: z.enum(['hlg', 'pq']).optional(),
  wideGamut: z.enum(['bt2020', 'p3']).optional(),
});
type Colour = z.infer<typeof colourSchema>;

/** Reads ffmpeg's line about a video stream, which names its matrix, primaries and transfer as `a/b/c`. */
export function colourOf(stream: string): Colour {
  const hdr = stream.includes('/arib-std-b67') ? 'hlg' : stream.includes('/smpte2084') ? 'pq' : undefined;
  const isBt2020 = stream.includes('/bt2020/') || (hdr && stream.includes('/unknown/'));
  return { hdr, wideGamut: isBt2020 ? 'bt2020' : stream.includes('/smpte432/') ? 'p3' : undefined };
}

export const isOrdinary = ({ hdr, wideGamut }: Colour): boolean => !hdr && !wideGamut;

const PEAK_NITS = 1000;
/** HDR's white, by ITU-R BT.2408. */
const WHITE_NITS = 203;
/** Light up to this share of white is kept as it is. Brighter light is compressed, and keeps its hue. */
const KNEE = 0.6;
const GAMMA = 2.4;

const SIGNAL = '(val/maxval)';
const PQ_ROOT = `pow(${SIGNAL},1/78.84375)`;
/** From a signal to light between 0 and 1, by ITU-R BT.1886 and BT.2100. */
const TO_LIGHT = {
  sdr: `pow(${SIGNAL},${GAMMA})`,
  hlg: `pow(if(lte(${SIGNAL},0.5),${SIGNAL}*${SIGNAL}/3,(exp((${SIGNAL}-0.55991073)/0.17883277)+0.28466892)/12),1.2)`,
  pq: `pow(max(${PQ_ROOT}-0.8359375,0)/(18.8515625-18.6875*${PQ_ROOT}),1/0.1593017578)*10000/${PEAK_NITS}`,
};

/** Rows of red, green, blue and alpha, in linear light. */
const TO_BT709 = {
  bt2020: '1.6605:-0.5876:-0.0728:0:-0.1246:1.1329:-0.0083:0:-0.0182:-0.1006:1.1187:0',
  p3: '1.2249:-0.2249:0:0:-0.0421:1.0421:0:0:-0.0196:-0.0786:1.0983:0',
};

const curve = (expression: string): string =>
  `lutrgb=${['r', 'g', 'b'].map((channel) => `${channel}='maxval*min(1,${expression})'`).join(':')}`;

const HEADROOM = PEAK_NITS / WHITE_NITS;
const TONE_MAP = `exposure=${Math.log2(HEADROOM)},tonemap=mobius:param=${KNEE}:peak=${HEADROOM}:desat=0`;

/** Filters that give ordinary RGB, or none if the colours are ordinary already. */
function toOrdinary(colour: Colour): string[] {
  if (isOrdinary(colour)) return [];
  const { hdr, wideGamut } = colour;
  return [
    'scale,format=gbrp16le',
    curve(TO_LIGHT[hdr ?? 'sdr']),
    ...(wideGamut ? [`colorchannelmixer=${TO_BT709[wideGamut]}`] : []),
    ...(hdr ? [TONE_MAP, 'format=gbrp16le'] : []),
    curve(`pow(${SIGNAL},1/${GAMMA})`),
    'setparams=color_primaries=bt709:color_trc=bt709',
  ];
}

/** Side data can describe the HDR original, or hold the camera's own notes. */
const NO_SIDE_DATA = 'sidedata=delete';

/** A JPEG is always read as full-range BT.601, whatever the video was. */
export function jpegColours(colour: Colour): string {
  return [
    ...toOrdinary(colour),
    'scale=out_color_matrix=bt601:out_range=pc:flags=accurate_rnd+full_chroma_int,format=yuvj420p',
    NO_SIDE_DATA,
  ].join(',');
}

export function clipColours(colour: Colour): string {
  const matrix = isOrdinary(colour) ? '' : ':out_color_matrix=bt709,setparams=colorspace=bt709';
  return [...toOrdinary(colour), `scale=out_range=tv${matrix},format=yuv420p`, NO_SIDE_DATA].join(',');
}
