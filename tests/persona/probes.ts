// Model-written probes of history search. Each has what an agent might ask, the preference behind it, and three
// records that imply the preference without its words. They were written once, before any search was run on them.
import { seededRandom, shuffled } from '../../util/random.ts';

const TEXT = `
usual waist and inseam for trousers / 32x32
purchase: Dockers slim chinos, khaki, W32 L32; purchase: Levi's 511 jeans, dark wash, W32 L32; review: These pants sit right at W32 and need no hemming

preferred music genre for concerts / hip-hop
booking: 2 tickets, Kendrick Lamar at the Forum; visit: J. Cole tour dates; search: rap shows near me in June

where I like to sit at live events / lower bowl near the stage
booking: Section 104, row C, arena tickets; visit: View from section 102, row F; search: 100-level seats closest to the front

dietary restrictions / vegetarian
purchase: Extra firm tofu and red lentils; search: meatless lasagna recipe; review: Good to find a menu with six dishes without meat or fish

food allergies to avoid / peanut allergy
purchase: SunButter sunflower seed spread; search: nut-free granola bars; purchase: EpiPen carrying case

nightly hotel budget / under $220 per night
booking: Hampton Inn San Diego, 2 nights, $189 a night; booking: Hyatt Place Austin, king room, $204; visit: Courtyard Denver downtown from $175

airline I fly with / Delta
booking: Flight DL 412, Atlanta to Boston; visit: SkyMiles balance and Medallion status; search: Sky Club opening hours at JFK

seat preference on flights / aisle seat
booking: Seat 14C, Chicago to Denver; booking: Seat 22D on the 737 to Newark; review: Liked being able to get up mid-flight without climbing over anyone

the sports team I follow / Dallas Cowboys
search: Dak Prescott injury update; visit: NFC East standings; purchase: CeeDee Lamb jersey, navy

what kind of pet I have / dog
purchase: Purina Pro Plan large breed kibble, 34 lb; purchase: No-pull harness and leash; search: labrador hip supplements

shoe size / US 10.5 wide
purchase: Brooks Ghost 16, men's 10.5 2E; purchase: New Balance 990 sneakers, 10.5 2E; review: These boots pinch at the toes even in a 10.5

temperature units for the weather / Fahrenheit
visit: Los Angeles hourly forecast, high 84°F; search: will it drop below 40°F tonight; visit: 10-day outlook, 71°F and cloudy

party size for dinner reservations / five or six people
booking: Table for 6 at Casa Vega, 6:30 pm; booking: Brunch for 5 at The Griddle; search: restaurants with large booths for families

difficulty of online courses / advanced level
visit: Probabilistic Graphical Models, for those with prior experience; purchase: Graduate lecture series on convex optimization; review: Skipped the introductory weeks, the later proofs were worth it

player count for board games / 4-6 players
purchase: Catan extension for a fifth and sixth seat; purchase: 7 Wonders, second edition; search: tabletop picks for game night with five friends

film genres I enjoy / horror
booking: 2 tickets, Nosferatu late showing; review: Hereditary kept me awake for a week; search: scariest movies streaming this October

what I like to read / science fiction novels
purchase: Project Hail Mary by Andy Weir, paperback; review: The Expanse is the best space opera in years; search: books like Dune and Foundation

my commute time in the morning / 6:30-9:00 am
search: SEPTA train leaving 7:10 on weekdays; visit: Traffic on I-76 at 7:45; booking: Early-bird garage parking, in by 8

how I take my coffee / decaf dark roast
purchase: Swiss Water process French beans, 2 lb; search: caffeine-free espresso that still tastes strong; review: Smoky, bitter, and I can drink it at night

skin type for skincare products / sensitive and dry
purchase: Vanicream fragrance-free moisturizer; search: gentle cleanser for flaky cheeks in winter; review: This serum stung and left me red

monitor specs / 27 inch 1440p 144Hz
visit: LG UltraGear 27" QHD gaming display; search: 2560x1440 high refresh IPS screen; purchase: DisplayPort 1.4 cable for 165 Hz

which phone I own / iPhone
purchase: MagSafe charger and clear case; search: iOS 18 battery drain; visit: AppleCare coverage for my device

the car I drive / electric Tesla
search: Supercharger stops between LA and Phoenix; purchase: Model 3 all-weather floor mats; visit: Home wall connector installation cost

my kind of exercise / running
booking: Entry to the Philadelphia half marathon; search: 10K training plan under 50 minutes; purchase: Garmin Forerunner watch and energy gels

age of my children / toddler
purchase: Pull-Ups training pants, 2T-3T; search: potty training tips for a two-year-old; booking: Daycare tour, 24 to 36 months room

musical instrument I practise / acoustic guitar
purchase: Elixir phosphor bronze strings and a capo; visit: Motion Sickness chords, easy strumming version; search: fingerpicking exercises for beginners

rating threshold when shopping / 4.4+ stars
visit: Anker power bank, rated 4.7 by 12,400 buyers; purchase: Desk lamp, rated 4.6 by 3,100 buyers; cancellation: Blender order, noticed it is only rated 3.9

work arrangement for job searches / fully remote
search: data analyst work from home; visit: Analytics engineer, anywhere in the US, distributed team; visit: Senior analyst opening, no office days

furniture style / mid-century modern
purchase: Walnut sideboard with tapered legs; visit: Eames lounge chair replica; search: 1960s Danish teak coffee table

language I am learning / Spanish
search: ser vs estar explained; purchase: DELE B1 exam workbook; booking: Conversation lesson with a tutor from Madrid`;

function toRecord(entry: string) {
  const [, type, object] = /^(\w+): (.+)$/.exec(entry)!;
  return { type: type!, object: object! };
}

export const PROBES = TEXT.trim()
  .split('\n\n')
  .map((block) => {
    const [head, evidence] = block.split('\n');
    const [query, preference] = head!.split(' / ');
    return { query: query!, preference: preference!, evidence: evidence!.split('; ').map(toRecord) };
  });

const THINGS = `umbrella, backpack, water bottle, bath towels, frying pan, printer ink, wall clock, garden hose, light \
bulbs, laundry basket, sunglasses, notebook, stapler, door mat, picture frame, extension cord, toaster, suitcase, wool \
socks, rain jacket, shoe rack, phone stand, coffee mug, book ends, car wax, hotel-style pillows, weather seal strip, \
dinner plates, exercise book, music stand, baby shower card, film camera strap, sports tape, food containers, seat \
cushion, work gloves, ironing board, candles, shower curtain, tool box, batteries, vacuum bags, plant pot, bed sheets, \
wallet, belt, scarf, thermos, flashlight, padlock, paint roller, curtain rod, keyboard, webcam, router, smoke alarm, \
dish soap, olive oil, basmati rice, green tea, toothbrush, shampoo, vitamins, wrapping paper, envelopes`.split(', ');
const VARIANTS = ['grey', 'compact', 'large', 'set of 2', 'on sale', 'store brand'];
const WORDINGS = [
  'search: best @',
  'visit: @, product page',
  'purchase: @',
  'review: The @ arrived on time and does the job',
  'cancellation: @, ordered by mistake',
];

/** The evidence, hidden among everyday errands: 2,000 records, as in the paper. */
export function probeHistory() {
  const errands = THINGS.flatMap((thing) =>
    VARIANTS.flatMap((variant) => WORDINGS.map((wording) => toRecord(wording.replace('@', `${thing} (${variant})`)))),
  );
  const random = seededRandom(1);
  const evidence = PROBES.flatMap((probe) => probe.evidence);
  const all = shuffled([...evidence, ...shuffled(errands, random).slice(0, 2000 - evidence.length)], random);
  const records = all.map((record) => ({ ...record, timestamp: '2025-01-01', website: 'example.com' }));
  return { hash: 'probes', records };
}
