import path from 'node:path';
import send from 'send';
import { ffmpeg } from '../../../data/video/ffmpeg.ts';
import { cached, fromNpm, serveFolder } from './install.ts';

const PAGE = `<!doctype html><title>Brewing tea</title><link rel="stylesheet" href="/video.js/dist/video-js.css">
  <h1>Brewing tea</h1>
  <video class="video-js" controls loop width="800" height="450" data-setup='{ "playbackRates": [0.5, 1, 2] }'>
    <source src="/film/film.webm" type="video/webm">
    <track kind="subtitles" src="/en.vtt" srclang="en" label="English">
    <track kind="subtitles" src="/de.vtt" srclang="de" label="Deutsch">
  </video>
  <script src="/video.js/dist/video.min.js"></script>`;
const subtitles = (text: string) => `WEBVTT\n\n00:00.000 --> 02:00.000\n${text}\n`;

/** A video.js player, whose bar fades two seconds after the pointer has stopped. */
export async function startPlayer() {
  const modules = await fromNpm('videojs', ['video.js@8.24.2']);
  const sources = ['color=teal:s=320x180:r=2:d=120', 'anullsrc=d=120'].flatMap((one) => ['-f', 'lavfi', '-i', one]);
  const film = await cached('film', sources.join(), (dir) => ffmpeg([...sources, path.join(dir, 'film.webm')]));
  return serveFolder(modules, {
    '/': PAGE,
    '/en.vtt': subtitles('Steep it for 4 minutes.'),
    '/de.vtt': subtitles('Vier Minuten ziehen lassen.'),
    '/film/film.webm': (response, request) => {
      response.removeHeader('content-type');
      send(request, 'film.webm', { root: film }).pipe(response);
    },
  });
}
