// The CPU back end multiplies matrices in a region's own loops.
#include <cufc/product.h>

bool cufc_multiply(const cufc_config *config, const char *site, const cufc_product *product)
{
    (void)config, (void)site, (void)product;
    return false;
}
