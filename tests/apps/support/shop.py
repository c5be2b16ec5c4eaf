"""A django-oscar shop in one file. `python shop.py seed` fills it; any other command is Django's."""

import os
import sys
from decimal import Decimal

import django
import oscar
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from oscar import defaults

DATA = os.environ["SHOP_DATA"]
TEMPLATES = {
    # Oscar's own page loads jQuery from another host.
    "oscar/base.html": """{% extends "oscar/base.html" %}{% load static %}{% block cdn_scripts %}
        <script src="{% static 'oscar/js/jquery/jquery.min.js' %}"></script>{% endblock %}""",
    # Oscar leaves the payment form to each shop.
    "oscar/checkout/payment_details.html": """{% extends "oscar/checkout/payment_details.html" %}
        {% block payment_details_content %}<p><label>Card number <input autocomplete="cc-number"></label></p>
        <a href="{% url 'checkout:preview' %}" class="btn btn-primary btn-lg">Continue</a>{% endblock %}""",
}

settings.configure(
    **{name: value for name, value in vars(defaults).items() if name.isupper()}
    | {"OSCAR_ALLOW_ANON_CHECKOUT": True, "OSCAR_SHOP_NAME": "Kitchen"},
    DEBUG=True,
    SECRET_KEY="tests",
    SITE_ID=1,
    LANGUAGES=[("en-us", "English"), ("de", "Deutsch")],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{DATA}/shop.sqlite"}},
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT=f"{DATA}/media",
    EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    AUTHENTICATION_BACKENDS=["oscar.apps.customer.auth_backends.EmailBackend"],
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": f"{DATA}/index"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {
                "loaders": [
                    ("django.template.loaders.locmem.Loader", TEMPLATES),
                    "django.template.loaders.app_directories.Loader",
                ],
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.template.context_processors.i18n",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                    "oscar.apps.search.context_processors.search_form",
                    "oscar.apps.checkout.context_processors.checkout",
                    "oscar.core.context_processors.metadata",
                ],
            },
        }
    ],
)
django.setup()

# These need the settings above.
from django.apps import apps
from django.conf.urls.static import static
from django.contrib.auth.models import User
from django.http import JsonResponse
from django.urls import include, path
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.core.loading import get_model


def orders(_request):
    return JsonResponse(get_model("order", "Order").objects.count(), safe=False)


urlpatterns = [
    path("order-count", orders),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
    *static(settings.MEDIA_URL, document_root=settings.MEDIA_ROOT),
]


def seed():
    call_command("migrate", verbosity=0)
    User.objects.create_superuser("staff", "staff@shop.example", "a-password-for-tests")
    get_model("address", "Country").objects.create(
        iso_3166_1_a2="GB", printable_name="United Kingdom", name="United Kingdom", is_shipping_country=True
    )
    kind = get_model("catalogue", "ProductClass").objects.create(name="Kitchenware")
    partner = get_model("partner", "Partner").objects.create(name="Warehouse")
    for row, thing in enumerate(["mug", "kettle", "teapot", "bowl", "plate"]):
        category = create_from_breadcrumbs(f"Kitchen > {thing.title()}s")
        for column, colour in enumerate(["Red", "Green", "Blue", "Yellow", "White"]):
            title = f"{colour} {thing}"
            product = kind.products.create(title=title, upc=f"{row}{column}", description=f"A {title.lower()}.")
            product.categories.add(category)
            price = Decimal(f"{8 + 10 * row + column}.50")
            product.stockrecords.create(partner=partner, partner_sku=product.upc, price=price, num_in_stock=20)
    call_command("update_index", verbosity=0)


if sys.argv[1] == "seed":
    seed()
else:
    execute_from_command_line()
