/** The addresses of the frames in which the common providers show their challenges. */
export const CAPTCHA_FRAME =
  /^[^?#]*(\/recaptcha\/(api2|enterprise)\/|\bhcaptcha\.com\/captcha\/|\/\/challenges\.cloudflare\.com\/|\bcaptcha-delivery\.com\/|\barkoselabs\.com\/(fc|v2)\/|\bfuncaptcha\.com\/|\/_____tmd_____\/punish|\/\/wappass\.baidu\.com\/static\/captcha\/|\bcaptcha\.(qq|gtimg)\.com\/)/;

/** Widgets and answer fields. A button that merely carries an invisible check is an ordinary button. */
export const CAPTCHA_SELECTOR = [
  ':is(.g-recaptcha, .h-captcha, .cf-turnstile):not(button, input, a, form, [data-size=invisible])',
  '#px-captcha, .geetest_holder, .geetest_box, .geetest_panel',
  // The sliders of Alibaba, Baidu, JD and NetEase.
  '.nc_wrapper, [id^=aliyunCaptcha-sliding], .passMod_dialog-container, .vcode-spin, .JDJRV-slide, .yidun',
  'input:is([name*=captcha i], [id*=captcha i]):not([type=hidden], [type=submit])',
  'form[action*=captcha i]',
].join(', ');
